package remote

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// Pipelines and models keep the content of a file within a stage's options, in
// base64. A plugin gets the options without it, and a handle on one copy in the arena.

// A blobStore holds the files of a stage and of all that are fitted from it.
// Its memory is freed once none of them is reachable.
type blobStore struct {
	mu    sync.Mutex
	scope *arena.Scope
	files map[string][]*protocol.Array // by the option's JSON
}

// sentOptions are a stage's options as they travel. They are made for its first call.
type sentOptions struct {
	once  sync.Once
	json  string
	blobs []*protocol.Blob
	err   error
}

func isFile(option *protocol.Option) bool { return option.Type == protocol.Option_TYPE_FILE }

func parseOptions(text string) (map[string]json.RawMessage, error) {
	object := map[string]json.RawMessage{}
	if text == "" {
		return object, nil
	}
	return object, json.Unmarshal([]byte(text), &object)
}

// splitOptions moves the files of the stage's options to the arena.
func (s *Stage) splitOptions(memory *arena.Arena) (rest string, blobs []*protocol.Blob, err error) {
	if !slices.ContainsFunc(s.Info.Options, isFile) {
		return s.Options, nil, nil
	}
	object, err := parseOptions(s.Options)
	if err != nil {
		return "", nil, fmt.Errorf("its options are no JSON object: %w", err)
	}
	for _, option := range s.Info.Options {
		if value, given := object[option.Name]; given && isFile(option) {
			files, err := s.blobs.place(memory, option, value)
			if err != nil {
				return "", nil, fmt.Errorf("option %s: %w", option.Name, err)
			}
			blobs = append(blobs, &protocol.Blob{Option: option.Name, Files: files})
			delete(object, option.Name)
		}
	}
	text, err := json.Marshal(object)
	return string(text), blobs, err
}

func (b *blobStore) place(memory *arena.Arena, option *protocol.Option, value json.RawMessage) (files []*protocol.Array, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if files, placed := b.files[string(value)]; placed {
		return files, nil
	}
	contents := make([][]byte, 1)
	if option.List {
		err = json.Unmarshal(value, &contents)
	} else {
		err = json.Unmarshal(value, &contents[0])
	}
	if err != nil {
		return nil, err
	}
	if b.scope == nil {
		b.scope, b.files = memory.NewScope(), map[string][]*protocol.Array{}
		runtime.AddCleanup(b, (*arena.Scope).Release, b.scope)
	}
	codec := &wire.Codec{Memory: memory.Memory, Allocate: b.scope.Allocate}
	for _, content := range contents {
		if content != nil {
			files = append(files, wire.Send(codec, content))
		}
	}
	if codec.Err == nil {
		b.files[string(value)] = files
	}
	return files, codec.Err
}

// fittedOptions are the options that Fit answered with, and the stage's files, some of which Fit may have changed.
func (s *Stage) fittedOptions(codec *wire.Codec, fitted *protocol.Fitted) (string, error) {
	answered := fitted.GetOptionsJson()
	if answered == "" {
		answered = s.Options
	}
	object, err := parseOptions(answered)
	if err != nil {
		return "", fmt.Errorf("its Fit gave options that are no JSON object: %w", err)
	}
	if !slices.ContainsFunc(s.Info.Options, isFile) {
		return answered, nil
	}
	given, _ := parseOptions(s.Options) // they were parsed to be sent
	for _, option := range s.Info.Options {
		if value, ok := given[option.Name]; ok && isFile(option) {
			object[option.Name] = value
		}
		for _, blob := range fitted.GetBlobs() {
			if blob.Option == option.Name && isFile(option) {
				object[option.Name] = encodeFiles(codec.ReceiveFiles(blob), option.List)
			}
		}
	}
	text, err := json.Marshal(object)
	return string(text), err
}

func encodeFiles(contents [][]byte, list bool) json.RawMessage {
	text, _ := json.Marshal(contents) // bytes always can be
	if !list && len(contents) > 0 {
		text, _ = json.Marshal(contents[0])
	}
	return text
}
