package vit

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Config is what a model's config.json says of its shape.
type Config struct {
	Type       string  `json:"model_type"`
	Width      int     `json:"hidden_size"`
	Blocks     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	Ratio      float64 `json:"mlp_ratio"`
	Activation string  `json:"hidden_act"`
	SwiGLU     bool    `json:"use_swiglu_ffn"`
	Biased     bool    `json:"qkv_bias"`
	Epsilon    float32 `json:"layer_norm_eps"`
	Patch      int     `json:"patch_size"`
	Image      int     `json:"image_size"` // the side that the position embeddings were learned for
	Bands      int     `json:"num_channels"`
}

// Bands is the number of bands that a network reads: red, green and blue.
const Bands = 3

// ParseConfig reads a config.json. What it leaves out has the defaults of transformers.
func ParseConfig(text []byte) (Config, error) {
	c := Config{Width: 768, Blocks: 12, Heads: 12, Ratio: 4, Activation: "gelu", Biased: true, Epsilon: 1e-6, Patch: 14, Image: 224, Bands: Bands}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("it is not a model's configuration: %w", err)
	}
	switch {
	case c.Type != "dinov2":
		return c, fmt.Errorf("its model_type is %q, and only dinov2 can be run; a plugin in Python can serve other networks", c.Type)
	case c.Activation != "gelu" && !c.SwiGLU:
		return c, fmt.Errorf("its hidden_act is %q, and only gelu can be run", c.Activation)
	case c.Bands != Bands:
		return c, fmt.Errorf("its num_channels is %d, and only %d can be run", c.Bands, Bands)
	case min(c.Width, c.Blocks, c.Heads, c.Patch, c.hidden()) < 1 || c.Width%c.Heads != 0 || c.Image < c.Patch || c.Epsilon <= 0:
		return c, errors.New("its sizes do not make a network")
	}
	return c, nil
}

// grid is the number of position embeddings along a side.
func (c Config) grid() int { return c.Image / c.Patch }

// hidden is the width within a block's perceptron.
func (c Config) hidden() int {
	width := int(float64(c.Width) * c.Ratio)
	if c.SwiGLU { // it has three matrices in place of two, in the same space
		return (width*2/3 + 7) / 8 * 8
	}
	return width
}

// expanded is the width that a block's perceptron first maps to.
func (c Config) expanded() int {
	if c.SwiGLU {
		return 2 * c.hidden()
	}
	return c.hidden()
}
