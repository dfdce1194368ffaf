package sdk

import (
	"slices"
	"strings"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
)

// Traits let the host check a pipeline before it runs, tile large images, and keep to its memory.
type Traits struct {
	// Of any kind of stage: what it reads.

	NoInputs  bool // it reads no field, not even the image
	MaxInputs int  // 0 for any number
	// Reads lists, for each input, the only channels that a fitted stage needs,
	// ascending. Its inputs then have just those. Nil means all.
	Reads [][]int32
	// Files are the paths that the stage reads, so that the cache notices when they
	// change. {name} stands for the example's name less its extension.
	Files []string
	// View says whether the stage can be shown turned or scaled images.
	View View
	// Needs lists what the data, the graph or the solver must offer.
	Needs []Property
	// Unsupervised says that Fit ignores labels. It is then given no masks, labels
	// or counts of classes, and is not repeated when only the labels change.
	// A stage that sets it is asked again before its Fit, with the counts in Setup.Data, and may then clear it.
	Unsupervised bool

	// Of any kind: the frames that it takes.

	// Volumes is set by a stage that takes frames of several slices. Any other is given one slice at a time.
	Volumes bool
	// Reach is how many pixels away from a cell its inputs can matter, or
	// [raster.WholeImage]. ReachZ is the same in slices, for a stage that takes Volumes.
	Reach, ReachZ int
	// Align, if above 1, makes every frame start at a multiple of that many
	// pixels, as a network with strides needs. AlignZ is the same in slices.
	Align, AlignZ int

	// Of any kind: its memory.

	// Scratch is the bytes, for each pixel of a frame, that the stage holds beyond its output while it computes.
	// If it is zero, the host allows as much as the output takes.
	// A solver gives them for each node, of a graph with two edges a node. With terms over sets it gets a node table more.
	Scratch float64
	// FitMemory is the most bytes that Fit will hold, for the data in [Setup]. The
	// host asks before training starts, when Setup's Inputs may still be nil, and again before Fit.
	FitMemory int64
	// Resident is the bytes that the fitted stage keeps between calls: its state, and all that it makes of that.
	// If it is zero, the host allows as much as the saved state and the options' files take.
	// A stage with a large state gives it before Fit too, with StateSize, which is about the bytes that it will save.
	Resident, StateSize int64

	// Of a classifier.

	// TrainedElsewhere says that it may have seen the training images, and cannot
	// be fitted again without some. So it gets no folds, and what reads it learns from the validation split.
	TrainedElsewhere bool

	// Of a graph or a solver.

	Offers []Property
	// NodeArea is set by a graph whose nodes don't grow in number with the frame:
	// it is the pixels that each node is meant for.
	NodeArea int

	// Of a potential.

	Form energy.Form // of its term
	// Repels is set by a potential whose term, within the parameters' bounds, can
	// favour unequal labels. It says how to prevent that: "set params: {k: {min: 0.5}}".
	Repels string

	// Of a solver.

	Accepts []energy.Form
}

// A View says which versions of an image a stage can work on.
type View int

// A stage that names no view gets AnyView, or StoredView if it reads a file for each
// image, since the host cannot turn that file with the image.
const (
	// AnyView is for an output that turns and scales with the image.
	AnyView View = iota + 1
	// StoredView is for an output that does not. What reads it is trained without turned or scaled images.
	StoredView
)

func (t Traits) message() *protocol.Traits {
	if t.View == 0 && slices.ContainsFunc(t.Files, func(path string) bool { return strings.Contains(path, "{name}") }) {
		t.View = StoredView
	}
	m := &protocol.Traits{
		NoInputs: t.NoInputs, MaxInputs: int32(t.MaxInputs), Files: t.Files, StoredView: t.View == StoredView,
		Volumes: t.Volumes, Reach: int32(t.Reach), ReachZ: int32(t.ReachZ), Align: int32(t.Align), AlignZ: int32(t.AlignZ),
		Unsupervised: t.Unsupervised, Scratch: t.Scratch, FitMemory: t.FitMemory, TrainedElsewhere: t.TrainedElsewhere,
		Resident: t.Resident, StateSize: t.StateSize, NodeArea: int32(t.NodeArea), Form: protocol.Form(t.Form), Repels: t.Repels,
	}
	for _, form := range t.Accepts {
		m.Accepts = append(m.Accepts, protocol.Form(form))
	}
	for _, property := range t.Needs {
		m.Needs = append(m.Needs, string(property))
	}
	for _, property := range t.Offers {
		m.Offers = append(m.Offers, string(property))
	}
	for _, channels := range t.Reads {
		m.Reads = append(m.Reads, &protocol.Channels{Indices: channels})
	}
	return m
}
