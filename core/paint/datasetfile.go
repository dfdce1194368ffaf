package paint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/internal/yamlfile"
)

const (
	datasetMark = "# Written by potts paint."
	datasetHead = datasetMark + " It keeps the classes up to date, and leaves the keys that you add.\n" +
		"# Each class has its colour, and then its value in the masks.\n"
	// originMark starts the comment that holds a class's origin.
	originMark = "# in the folder's own masks: "
)

func isOurDatasetFile(path string) bool {
	text, _ := os.ReadFile(path) // what cannot be read is not ours
	return bytes.Contains(text, []byte(datasetMark))
}

// readBandFiles returns a dataset file's pattern for each band, or nil if it has none. Such a file
// need not name masks, since it may only be there to say which files belong together.
func readBandFiles(path string) (patterns []string, hasMasks bool) {
	root, err := yamlfile.Read(path)
	if err != nil || len(root.Get("images").List()) < 2 {
		return nil, false // a mistake is reported when it is opened as a data set
	}
	// Images that shared a mask each get their own.
	plain := strings.NewReplacer("{any}", "*", "{class}", "*")
	for _, item := range root.Get("images").List() {
		patterns = append(patterns, plain.Replace(item.Text))
	}
	return patterns, root.Get("masks") != nil
}

// readValidity returns the cloud mask or the like that the first of some dataset files to be there names.
func readValidity(paths ...string) (*imageio.Validity, error) {
	for _, path := range paths {
		if root, err := yamlfile.Read(path); err == nil { // a mistake is reported when it is opened as a data set
			return dataset.ParseValidity(root.Get("validity"))
		}
	}
	return nil, nil
}

// readClasses returns those of the painter's dataset file, or none if there is no file yet.
func readClasses(path string) (c classes, err error) {
	root, err := yamlfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	listed := root.Get("classes")
	if listed == nil || len(listed.Pairs) < 2 {
		return c, root.Errorf("there must be at least two lines under classes")
	}
	origins := readOrigins(path)
	for _, pair := range listed.Pairs {
		items, value := pair.Value.List(), -1
		if len(items) == 2 && colourForm.MatchString(items[0].Text) {
			value = maskValue(items[1].Text)
		}
		if value < 0 || c.find(value) >= 0 {
			return c, pair.Value.Errorf(`a painted class has a colour and a number of its own below 255, such as ["#3b9eff", 0]`)
		}
		c.list = append(c.list, class{Value: value, Name: pair.Key.Text, Colour: items[0].Text, origin: origins[pair.Key.Text]})
	}
	for _, item := range root.Get("ignore").List() {
		if value := maskValue(item.Text); value >= 0 {
			c.retired = append(c.retired, value)
		}
	}
	return c, nil
}

// readOrigins has the classes' origins by their names.
func readOrigins(path string) map[string]string {
	var file struct{ Classes map[string]yaml.Node }
	text, _ := os.ReadFile(path) // it has just been read and parsed
	_ = yaml.Unmarshal(text, &file)
	origins := map[string]string{}
	for name, values := range file.Classes {
		if origin, found := strings.CutPrefix(values.LineComment, originMark); found {
			origins[name] = strings.TrimSpace(origin)
		}
	}
	return origins
}

// maskValue is -1 unless the text is a value that a class can have.
func maskValue(text string) int {
	value, err := strconv.Atoi(text)
	if err != nil || value < 0 || value >= potts.Unlabelled {
		return -1
	}
	return value
}

// writeDatasetFile puts the classes in the file, and the splits unless they are nil.
func (f *folder) writeDatasetFile(c classes, splits map[string][]string) error {
	text, err := os.ReadFile(f.datasetFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		text = f.newDatasetText()
	case err != nil:
		return err
	case !bytes.Contains(text, []byte(datasetMark)):
		return refusal("%s was not written by potts paint, so it is left as it is; start potts paint again", f.datasetFile)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return refusal("%s is no longer a dataset file; mend it", f.datasetFile)
	}
	listed := &yaml.Node{Kind: yaml.MappingNode}
	for _, one := range c.list {
		values := yamlOf([]any{one.Colour, one.Value}, yaml.FlowStyle)
		if one.origin != "" {
			values.LineComment = originMark + one.origin
		}
		listed.Content = append(listed.Content, yamlOf(one.Name, 0), values)
	}
	root := document.Content[0]
	setKey(root, "classes", listed)
	setKey(root, "ignore", yamlOf(append(slices.Clone(c.retired), potts.Unlabelled), yaml.FlowStyle))
	if splits != nil {
		setKey(root, "splits", yamlOf(splits, 0))
	}
	return atomicfile.WriteDurably(f.datasetFile, func(w io.Writer) error {
		encoder := yaml.NewEncoder(w)
		encoder.SetIndent(2)
		return errors.Join(encoder.Encode(&document), encoder.Close())
	})
}

// newDatasetText has empty splits, since all strokes should train. They are then scored by cross-validation.
func (f *folder) newDatasetText() []byte {
	images, masks := strconv.Quote(f.asWritten(f.root, "**/*.*")), "**/*"
	if f.bandFiles != nil {
		var patterns []string
		for _, pattern := range f.bandFiles {
			patterns = append(patterns, strconv.Quote(f.asWritten(f.root, pattern)))
		}
		// A mask is named after the first band's file, with whatever extension that has.
		images, masks = "["+strings.Join(patterns, ", ")+"]", strings.TrimSuffix(f.bandFiles[0], path.Ext(f.bandFiles[0]))+".{any}"
	}
	text := fmt.Appendf(nil, "%simages: %s\nmasks: %q\nmask_orientation: viewed\nsplits: {}\n",
		datasetHead, images, f.asWritten(f.out, masksFolder+"/"+masks+".{png,tif}"))
	if f.existing != nil { // the slices that it takes for unlabelled are copied as void, so any blank one is truly empty
		text = append(text, "blank_masks: background\n"...)
	}
	if f.existing != nil && f.existing.Axes != "" {
		text = fmt.Appendf(text, "axes: %s\n", f.existing.Axes)
	}
	if f.validity != nil {
		rule, _ := json.Marshal(f.validity) // numbers always can be, and JSON is YAML too
		text = fmt.Appendf(text, "validity: %s\n", rule)
	}
	if f.volumes.Dimensions != 0 {
		text = fmt.Appendf(text, "dimensions: %d\n", f.volumes.Dimensions)
	}
	if s := f.volumes.Spacing; s.X > 0 {
		text = fmt.Appendf(text, "spacing: [%g, %g, %g]\n", s.Z, s.Y, s.X)
	}
	if unit := f.volumes.Spacing.Unit; unit != "" {
		text = fmt.Appendf(text, "unit: %q\n", unit)
	}
	return text
}

// asWritten is a name below a folder, as the dataset file spells it.
func (f *folder) asWritten(folder, name string) string {
	relative, _ := below(filepath.Dir(f.datasetFile), folder)
	return path.Join(relative, name)
}

func yamlOf(value any, style yaml.Style) *yaml.Node {
	node := &yaml.Node{}
	_ = node.Encode(value) // strings, numbers and their lists always can be
	node.Style |= style
	return node
}

func setKey(mapping *yaml.Node, key string, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			mapping.Content[i+1] = value
			return
		}
	}
	mapping.Content = append(mapping.Content, yamlOf(key, 0), value)
}
