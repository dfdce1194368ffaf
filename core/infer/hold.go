package infer

import "sync"

// A holding is the memory that a request keeps for one image from tile to tile, such as
// its objects' outlines. How much that is cannot be known before the labels are.
type holding struct {
	predictor *Predictor
	job       string
	pixels    int // of the box that is labelled
	// What labelling the image takes without it: from its first tile to its last, and with one tile.
	lasting, withTile int

	mu       sync.Mutex
	bytes    int
	seen     int // pixels
	releases []func()
}

// Hold counts bytes against the memory budget until the tile's image is done, so that
// fewer tiles are labelled at once. It is an error if they leave no room for any.
func (t Tile) Hold(bytes int) error {
	h := t.holding
	if h == nil { // in training
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.bytes, h.releases = h.bytes+bytes, append(h.releases, h.predictor.Reserve(bytes))
	if _, err := h.predictor.Spare(h.job, h.lasting+h.bytes); err == nil {
		return nil
	}
	// The rest of the image is taken to be like the part so far.
	expected := int(float64(h.bytes) * float64(h.pixels) / float64(h.seen))
	_, err := h.predictor.Spare(h.job, h.withTile+expected)
	return err
}

// see counts a tile's pixels, before any of its memory is held.
func (h *holding) see(pixels int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.seen = min(h.seen+pixels, h.pixels)
}

func (h *holding) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, release := range h.releases {
		release()
	}
	h.releases = nil
}
