package vit

import (
	"cmp"
	"fmt"
	"math"

	"github.com/potts/potts/plugins/features/dinov2/internal/safetensors"
	"github.com/potts/potts/sdk/kernel"
)

// Weights are a network as a model keeps it.
type Weights struct {
	Config    Config
	Patches   Linear    // reads a patch band by band, and each band row by row
	Class     []float32 // the class token, with its position added
	Positions Table     // a row for each patch of the square that the network was trained on
	Blocks    []Block
	Norm      Norm
}

// A Block is self-attention and then a perceptron. Each reads the tokens through a Norm, and adds to them through a Scale.
type Block struct {
	AttentionNorm, PerceptronNorm   Norm
	Query, Key, Value, Mix          Linear
	Expand, Contract                Linear
	AttentionScale, PerceptronScale []float32
}

// A Linear maps x to Weights·x + Bias.
type Linear struct {
	Weights Table
	Bias    []float32
}

// A Norm is what follows the standardising in layer normalisation.
type Norm struct{ Gain, Bias []float32 }

// Read takes a network's first blocks from a file of transformers. Unless exact, it rounds the matrices to 12 bits.
func Read(file *safetensors.File, c Config, blocks int, exact bool) (*Weights, error) {
	r := reader{file: file, width: c.Width, exact: exact}
	if file.Has("dinov2.embeddings.cls_token") { // a network with a head, which is left out
		r.prefix = "dinov2."
	}
	const projection = "embeddings.patch_embeddings.projection"
	w := &Weights{Config: c, Norm: r.norm("layernorm"), Class: r.read("embeddings.cls_token", 1, 1, c.Width)}
	w.Patches = Linear{r.table(r.read(projection+".weight", c.Width, Bands, c.Patch, c.Patch), c.Width), r.read(projection+".bias", c.Width)}
	positions := r.read("embeddings.position_embeddings", 1, 1+c.grid()*c.grid(), c.Width)
	for i := 0; i < blocks && r.err == nil; i++ {
		w.Blocks = append(w.Blocks, r.block(fmt.Sprintf("encoder.layer.%d.", i), c))
	}
	if r.err != nil {
		return nil, r.err
	}
	kernel.Axpy(w.Class, 1, positions)
	w.Positions = r.table(positions[c.Width:], c.grid()*c.grid())
	return w, nil
}

// A reader keeps its first error, and returns nothing after it.
type reader struct {
	file   *safetensors.File
	prefix string
	width  int
	exact  bool
	err    error
}

func (r *reader) read(name string, shape ...int) (values []float32) {
	if r.err == nil {
		values, r.err = r.file.Read(r.prefix+name, shape...)
	}
	return values
}

func (r *reader) norm(name string) Norm {
	return Norm{r.read(name+".weight", r.width), r.read(name+".bias", r.width)}
}

func (r *reader) linear(name string, outputs, inputs int, biased bool) Linear {
	l := Linear{Weights: r.table(r.read(name+".weight", outputs, inputs), outputs)}
	l.Bias = make([]float32, l.Weights.Rows)
	if biased {
		l.Bias = r.read(name+".bias", outputs)
	}
	return l
}

func (r *reader) block(name string, c Config) Block {
	expand, contract := "mlp.fc1", "mlp.fc2"
	if c.SwiGLU {
		expand, contract = "mlp.weights_in", "mlp.weights_out"
	}
	return Block{
		AttentionNorm:   r.norm(name + "norm1"),
		Query:           r.linear(name+"attention.attention.query", c.Width, c.Width, c.Biased),
		Key:             r.linear(name+"attention.attention.key", c.Width, c.Width, c.Biased),
		Value:           r.linear(name+"attention.attention.value", c.Width, c.Width, c.Biased),
		Mix:             r.linear(name+"attention.output.dense", c.Width, c.Width, true),
		AttentionScale:  r.read(name+"layer_scale1.lambda1", c.Width),
		PerceptronNorm:  r.norm(name + "norm2"),
		Expand:          r.linear(name+expand, c.expanded(), c.Width, true),
		Contract:        r.linear(name+contract, c.Width, c.hidden(), true),
		PerceptronScale: r.read(name+"layer_scale2.lambda1", c.Width),
	}
}

// A Table is a matrix that is kept either exactly, or with 12 bits for each value.
type Table struct {
	Rows, Cols int
	Exact      []float32
	Levels     []byte    // two values in three bytes; each row starts on a new pair
	Steps      []float32 // what one level stands for, in each row
}

// zeroLevel is the level that stands for 0. With 8 bits, some patches' features would be off by a tenth.
const zeroLevel = 1<<11 - 1

func (r *reader) table(values []float32, rows int) Table {
	if r.err != nil {
		return Table{}
	}
	t := Table{Rows: rows, Cols: len(values) / rows}
	if r.exact {
		t.Exact = values
		return t
	}
	t.Levels = make([]byte, 0, rows*t.rowBytes())
	row := make([]float32, t.Cols+t.Cols%2)
	for i := range rows {
		copy(row, values[i*t.Cols:][:t.Cols])
		largest := float32(0)
		for _, v := range row {
			largest = max(largest, v, -v)
		}
		step := cmp.Or(largest/zeroLevel, math.SmallestNonzeroFloat32)
		for j := 0; j < len(row); j += 2 {
			pair := uint32(row[j]/step+zeroLevel+0.5) | uint32(row[j+1]/step+zeroLevel+0.5)<<12
			t.Levels = append(t.Levels, byte(pair), byte(pair>>8), byte(pair>>16))
		}
		t.Steps = append(t.Steps, step)
	}
	return t
}

func (t *Table) rowBytes() int { return (t.Cols + 1) / 2 * 3 }

// take returns the values, and leaves the table empty.
func (t *Table) take() kernel.Matrix {
	defer func() { *t = Table{} }()
	if t.Exact != nil {
		return kernel.View(t.Exact, t.Rows, t.Cols)
	}
	m := kernel.NewMatrix(t.Rows, t.Cols+t.Cols%2)
	for i, step := range t.Steps {
		row, levels := m.Row(i), t.Levels[i*t.rowBytes():]
		for j := 0; j < len(row); j, levels = j+2, levels[3:] {
			pair := int32(levels[0]) | int32(levels[1])<<8 | int32(levels[2])<<16
			row[j], row[j+1] = step*float32(pair&0xfff-zeroLevel), step*float32(pair>>12-zeroLevel)
		}
	}
	return m.ColSpan(0, t.Cols)
}

// values is about the number of weights in a network's first blocks.
func (c Config) values(blocks int) float64 {
	width := float64(c.Width)
	embeddings := math.Pow(float64(c.grid()), 2) + Bands*math.Pow(float64(c.Patch), 2)
	return width * (embeddings + float64(blocks)*(4*width+float64(c.expanded()+c.hidden())))
}

// Bytes is about the size of the weights of a network's first blocks, as [Read] returns them.
func (c Config) Bytes(blocks int, exact bool) float64 {
	const vectors = 1.02 // biases, gains and steps add a little
	if exact {
		return 4 * vectors * c.values(blocks)
	}
	return 1.5 * vectors * c.values(blocks)
}
