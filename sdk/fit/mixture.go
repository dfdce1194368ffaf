package fit

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// A Mixture is a weighted sum of Gaussians.
//
// A Gaussian's log-density is linear in x and its products, and those same
// numbers are what EM sums. So both of its steps are matrix products. They work
// in float32: give them samples that are centred, as [Scaler] and [Projection] do.
type Mixture struct {
	Weights   []float32
	Means     kernel.Matrix // a row for each component
	Variances kernel.Matrix // likewise; the covariances' diagonals
	Full      bool          // covariances are not diagonal

	// The log of a component's weighted density is its Offset, plus the expanded
	// sample times its column of Coefficients.
	Coefficients kernel.Matrix
	Offset       []float32
}

// EM says how to fit a [Mixture].
type EM struct {
	Components, Rounds int
	Full               bool
	// Ridge is added to each variance. It must be positive, to stop a component from collapsing.
	Ridge float64
}

// Fit runs expectation-maximisation from a k-means start. A round costs
// rows·components·cols, times cols/2 more if Full.
func (em EM) Fit(samples kernel.Matrix, random *rand.Rand, threads int) (Mixture, error) {
	const kMeansRounds = 4
	if samples.Rows == 0 {
		return Mixture{}, errors.New("a Gaussian mixture needs at least one sample")
	}
	m := Mixture{
		Weights: make([]float32, em.Components), Offset: make([]float32, em.Components), Full: em.Full,
		Means: kernel.NewMatrix(em.Components, samples.Cols), Variances: kernel.NewMatrix(em.Components, samples.Cols),
	}
	m.Coefficients = kernel.NewMatrix(m.expandedSize(), em.Components)
	centres := NewQuantiser(KMeans(samples, em.Components, kMeansRounds, random, threads))
	assign := func(shares, expanded kernel.Matrix) {
		nearest := make([]int32, shares.Rows)
		centres.Nearest(nearest, expanded.ColSpan(0, samples.Cols))
		shares.Clear()
		for i, centre := range nearest {
			shares.Row(i)[centre] = 1
		}
	}
	for range em.Rounds + 1 {
		sums := m.expect(samples, assign, threads)
		for k := range em.Components {
			if !m.maximise(k, sums.RawRowView(k), samples.Rows, em.Ridge) {
				return Mixture{}, errors.New("the samples fit no Gaussian mixture: some are not finite numbers, or they are far from centred")
			}
		}
		assign = m.share
	}
	return m, nil
}

// Statistics returns a row for each component: the sums over the samples of x, of
// its squares (its products, if Full) and of 1, each weighted by the component's share.
func (m *Mixture) Statistics(samples kernel.Matrix) *mat.Dense { return m.expect(samples, m.share, 1) }

// LogJoint writes, for each sample and component, the log of the component's
// weight times its density. A softmax of a row gives the components' shares.
func (m *Mixture) LogJoint(dst, samples kernel.Matrix) {
	expanded := kernel.NewMatrix(min(samples.Rows, mixtureBlock), m.expandedSize())
	for from := 0; from < samples.Rows; from += mixtureBlock {
		to := min(from+mixtureBlock, samples.Rows)
		m.expand(expanded, samples.RowSpan(from, to))
		m.score(dst.RowSpan(from, to), expanded.RowSpan(0, to-from))
	}
}

const mixtureBlock = 512 // samples expanded at a time

func (m *Mixture) expandedSize() int {
	if m.Full {
		return QuadraticSize(m.Means.Cols)
	}
	return 2 * m.Means.Cols
}

// expand writes each sample followed by its products, or by only its squares.
func (m *Mixture) expand(dst, samples kernel.Matrix) {
	if m.Full {
		Quadratic(dst, samples)
		return
	}
	for i := range samples.Rows {
		x, out := samples.Row(i), dst.Row(i)
		kernel.Times(out[copy(out, x):], x, x)
	}
}

func (m *Mixture) score(dst, expanded kernel.Matrix) {
	kernel.Pack(m.Coefficients).Affine(dst, expanded, m.Offset)
}

func (m *Mixture) share(shares, expanded kernel.Matrix) {
	m.score(shares, expanded)
	kernel.Softmax(shares.Data, shares.Data, shares.Cols)
}

// expect is [Mixture.Statistics], under any rule for sharing the samples out.
func (m *Mixture) expect(samples kernel.Matrix, assign func(shares, expanded kernel.Matrix), threads int) *mat.Dense {
	size, components := m.expandedSize(), len(m.Weights)
	parts := make([]kernel.Matrix, (samples.Rows+mixtureBlock-1)/mixtureBlock)
	parallel.Spans(threads, samples.Rows, mixtureBlock, func(_, from, to int) {
		room := blockRooms.Get().(*[]float32)
		defer blockRooms.Put(room)
		rows := to - from
		*room = slices.Grow((*room)[:0], rows*(components+size+1))
		shares, expanded := kernel.View(*room, rows, components), kernel.View((*room)[rows*components:cap(*room)], rows, size+1)
		m.expand(expanded.ColSpan(0, size), samples.RowSpan(from, to))
		expanded.ColSpan(size, size+1).Fill([]float32{1})
		assign(shares, expanded.ColSpan(0, size))
		// Vanishing shares would become denormal numbers, which are slow.
		kernel.Clamp(shares.Data, shares.Data, 1e-15, 1)
		parts[from/mixtureBlock] = kernel.NewMatrix(size+1, components)
		kernel.MulAT(parts[from/mixtureBlock], expanded, shares)
	})
	sums := make([]float64, components*(size+1))
	for _, part := range parts {
		for i := range part.Rows {
			for component, v := range part.Row(i) {
				sums[component*part.Rows+i] += float64(v)
			}
		}
	}
	return mat.NewDense(components, size+1, sums)
}

var blockRooms = sync.Pool{New: func() any { return new([]float32) }}

// eachProduct visits the products of an expanded sample, with their places in it.
func (m *Mixture) eachProduct(visit func(i, j, place int)) {
	n, place := m.Means.Cols, m.Means.Cols
	for i := range n {
		for j := i; j == i || m.Full && j < n; j++ {
			visit(i, j, place)
			place++
		}
	}
}

// maximise sets the k-th component from its sums, and reports whether it could.
func (m *Mixture) maximise(k int, sums []float64, samples int, ridge float64) bool {
	n, count := m.Means.Cols, sums[len(sums)-1]
	mean, scatter := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
	mean.ScaleVec(1/count, mat.NewVecDense(n, sums[:n]))
	m.eachProduct(func(i, j, place int) { scatter.SetSym(i, j, sums[place]/count-mean.AtVec(i)*mean.AtVec(j)) })
	for i := range n {
		// The second term outweighs float32's rounding of the sums, for a component far out.
		scatter.SetSym(i, i, scatter.At(i, i)+ridge+1e-5*mean.AtVec(i)*mean.AtVec(i))
		m.Means.Row(k)[i], m.Variances.Row(k)[i] = float32(mean.AtVec(i)), float32(scatter.At(i, i))
	}
	var (
		factors   mat.Cholesky
		precision mat.SymDense
		linear    mat.VecDense
	)
	if !factors.Factorize(scatter) || factors.InverseTo(&precision) != nil {
		return false
	}
	linear.MulVec(&precision, mean)
	m.Weights[k] = float32((count + 1) / float64(samples+len(m.Weights))) // never quite zero
	m.Offset[k] = float32(math.Log(float64(m.Weights[k])) - (float64(n)*math.Log(2*math.Pi)+factors.LogDet()+mat.Dot(&linear, mean))/2)
	m.eachProduct(func(i, j, place int) {
		m.Coefficients.Row(place)[k] = float32(-precision.At(i, j))
		if i == j {
			m.Coefficients.Row(place)[k] /= 2
			m.Coefficients.Row(i)[k] = float32(linear.AtVec(i))
		}
	})
	return !math.IsNaN(float64(m.Offset[k]))
}
