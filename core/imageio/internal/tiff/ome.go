package tiff

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio/internal/raw"
)

// OME's description is XML that says, for each plane of each series of images,
// which directory of which file holds it.
type omeDocument struct {
	UUID       string      `xml:",attr"` // of the file that it is in
	Series     []omeSeries `xml:"Image>Pixels"`
	BinaryOnly struct {
		MetadataFile string `xml:",attr"` // has the series, if this file does not
	}
}

type omeSeries struct {
	DimensionOrder                                          string `xml:",attr"` // from the axis that varies fastest, as in "XYCZT"
	SizeC, SizeZ, SizeT                                     uint16 `xml:",attr"`
	PhysicalSizeX, PhysicalSizeY, PhysicalSizeZ             string `xml:",attr"`
	PhysicalSizeXUnit, PhysicalSizeYUnit, PhysicalSizeZUnit string `xml:",attr"`
	Channel                                                 []struct {
		SamplesPerPixel uint16 `xml:",attr"`
	}
	TiffData []omeRun
}

// An omeRun is consecutive planes in consecutive directories.
type omeRun struct {
	FirstC, FirstZ, FirstT uint16  `xml:",attr"`
	IFD, PlaneCount        *uint16 `xml:",attr"`
	UUID                   struct {
		FileName string `xml:",attr"`
		Text     string `xml:",chardata"`
	}
}

// An omePlace is where a plane is stored.
type omePlace struct {
	fileName  string // empty for the file itself
	directory int
}

var omeStart = regexp.MustCompile(`<(\w+:)?OME[\s>]`)

// IsOME reports whether the file has OME's description.
func (f *File) IsOME() bool { return omeStart.MatchString(f.description) }

func parseOME(text string) (doc omeDocument, err error) {
	// Only names and numbers are needed, so whatever is not UTF-8 can go.
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "?")))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if err := decoder.Decode(&doc); err != nil {
		return doc, fmt.Errorf("its OME description is damaged (%v); say how its pages fit together with `axes` in the dataset file", err) //nolint:errorlint // not the file's own end
	}
	return doc, nil
}

// omeImages lists the images that have a channel in this file. It returns nil
// if the description does not fit the file, as in a page cut out of a stack.
func (f *File) omeImages() (images []Image, err error) {
	doc, err := f.omeDocument()
	if err != nil {
		return nil, err
	}
	files := map[string]*File{"": f}
	isHere := f.omeMatcher(doc)
	firstVolume := 0
	for _, series := range doc.Series {
		all, times := series.places(isHere, len(f.directories))
		for i, places := range all {
			var channels []*Page
			for _, place := range places {
				if files[place.fileName] == nil {
					files[place.fileName], err = f.openBeside(place.fileName)
					if err != nil {
						return nil, err
					}
				}
				if all := files[place.fileName].directories; place.directory < len(all) && all[place.directory] != nil {
					channels = append(channels, all[place.directory])
				}
			}
			// An acquisition that was stopped leaves its last image without some channels.
			if len(channels) == series.channels() && !slices.ContainsFunc(channels, func(p *Page) bool { return !p.IsLike(channels[0]) }) {
				images = append(images, Image{channels, Place{firstVolume + times[i], series.spacing()}})
			}
		}
		firstVolume += max(1, int(series.SizeT))
		if len(images) > MaxPages {
			return nil, ErrTooManyPages
		}
	}
	return images, nil
}

// omeDocument reads the description, from another file if this one points there.
func (f *File) omeDocument() (omeDocument, error) {
	own, err := parseOME(f.description)
	name := own.BinaryOnly.MetadataFile
	if err != nil || name == "" {
		return own, err
	}
	var text string
	if strings.HasSuffix(name, ".ome") {
		content, err := os.ReadFile(f.beside(name))
		if err != nil {
			return own, missingCompanion(err)
		}
		text = string(content)
	} else {
		other, err := f.openBeside(name)
		if err != nil {
			return own, err
		}
		text = other.description
	}
	shared, err := parseOME(text)
	shared.UUID = own.UUID
	return shared, err
}

// omeMatcher returns the test of whether a run lies in this file, which may have been renamed.
func (f *File) omeMatcher(doc omeDocument) func(omeRun) bool {
	names, uuids := map[string]bool{}, map[string]bool{}
	for _, series := range doc.Series {
		for _, run := range series.TiffData {
			names[run.UUID.FileName], uuids[strings.TrimSpace(run.UUID.Text)] = true, true
		}
	}
	return func(run omeRun) bool {
		uuid := strings.TrimSpace(run.UUID.Text)
		switch {
		case len(names) == 1 && len(uuids) == 1 || uuid == "" && run.UUID.FileName == "":
			return true
		case len(uuids) > 1 && uuids[doc.UUID]:
			return uuid == doc.UUID
		}
		return run.UUID.FileName == filepath.Base(f.path)
	}
}

// channels counts the planes of one image; a colour plane is one.
func (s omeSeries) channels() int {
	samples := 1
	if len(s.Channel) > 0 {
		samples = max(1, int(s.Channel[0].SamplesPerPixel))
	}
	return max(1, int(s.SizeC)/samples)
}

// places lists, in the series' order, the channels of each image that has one here, and its time point.
func (s omeSeries) places(isHere func(omeRun) bool, directories int) (images [][]omePlace, times []int) {
	sizes := map[rune]int{'C': s.channels(), 'Z': max(1, int(s.SizeZ)), 'T': max(1, int(s.SizeT))}
	strides, planes := map[rune]int{}, 1
	for _, axis := range s.DimensionOrder + "CZT" {
		if strides[axis] == 0 && sizes[axis] > 0 {
			strides[axis], planes = planes, planes*sizes[axis]
		}
	}
	runs := s.TiffData
	if runs == nil {
		runs = []omeRun{{}}
	}
	places := map[int]omePlace{}
	wanted := map[int]bool{} // by the number of the image's first plane
	for _, run := range runs {
		first := int(run.FirstC)*strides['C'] + int(run.FirstZ)*strides['Z'] + int(run.FirstT)*strides['T']
		here, place, count := isHere(run), omePlace{}, directories
		if !here {
			place.fileName = cmp.Or(run.UUID.FileName, run.UUID.Text)
		}
		if run.IFD != nil {
			place.directory, count = int(*run.IFD), 1
		}
		if run.PlaneCount != nil {
			count = int(*run.PlaneCount)
		}
		const mostPlanes = 1 << 22 // far more than any description that is not damaged
		for plane := first; plane < min(first+count, planes) && len(places) < mostPlanes; plane++ {
			places[plane] = place
			place.directory++
			if here {
				wanted[plane-plane/strides['C']%sizes['C']*strides['C']] = true
			}
		}
	}
	for _, first := range slices.Sorted(maps.Keys(wanted)) {
		var channels []omePlace
		for channel := range min(sizes['C'], MaxSamples) {
			if place, found := places[first+channel*strides['C']]; found {
				channels = append(channels, place)
			}
		}
		images, times = append(images, channels), append(times, first/strides['T']%sizes['T'])
	}
	return images, times
}

// beside is the path of a file in this one's folder. A description cannot point anywhere else.
func (f *File) beside(name string) string {
	return filepath.Join(filepath.Dir(f.path), name[strings.LastIndexAny(name, `/\`)+1:])
}

func (f *File) openBeside(name string) (other *File, err error) {
	err = raw.WithFile(f.beside(name), func(src *io.SectionReader) error {
		other, err = Open(f.beside(name), src)
		return err
	})
	if err != nil {
		return nil, missingCompanion(err)
	}
	return other, nil
}

func missingCompanion(err error) error {
	return fmt.Errorf("it is one part of an OME image; put the other parts beside it under their first names, "+
		"or read it alone with `axes: ZYX` in the dataset file (%w)", err)
}
