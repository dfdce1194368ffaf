package schema

import (
	"bytes"
	"reflect"

	"github.com/potts/potts/sdk/protocol"
)

// Files are the contents of the options that name files, by option.
type Files map[string][][]byte

// SetFiles gives the struct v copies of the files.
func (s *Schema) SetFiles(v reflect.Value, files Files) {
	for i, option := range s.Options {
		field, contents := v.Field(s.options[i]), files[option.Name]
		switch {
		case option.Type != protocol.Option_TYPE_FILE || len(contents) == 0:
		case option.List:
			field.Set(reflect.MakeSlice(field.Type(), len(contents), len(contents)))
			for j, content := range contents {
				field.Index(j).SetBytes(bytes.Clone(content))
			}
		default:
			field.SetBytes(bytes.Clone(contents[0]))
		}
	}
}

// OptionFiles returns the files of the struct's i-th option, sharing their memory. Other types of option have none.
func (s *Schema) OptionFiles(v reflect.Value, i int) (contents [][]byte) {
	switch field, option := v.Field(s.options[i]), s.Options[i]; {
	case option.Type != protocol.Option_TYPE_FILE || field.IsNil():
	case option.List:
		for _, file := range field.Seq2() {
			contents = append(contents, file.Bytes())
		}
	default:
		contents = append(contents, field.Bytes())
	}
	return contents
}
