package nifti

import (
	"math"
	"strconv"
)

// A Geometry is all that a header says of where its voxels lie in the scanner.
type Geometry struct {
	steps        [4]float64 // the first is the handedness of the quaternion's axes
	units        uint8
	qForm, sForm int16      // above 0 if the quaternion, or the rows, are set
	quaternion   [6]float64 // b, c and d, and then the first voxel's place
	rows         [12]float64
}

// spaceUnits are the bits of a header's units that are about lengths.
const spaceUnits = 7

// Unit is that of lengths, or "" if the header names none.
func (g Geometry) Unit() string {
	return map[uint8]string{1: "m", 2: "mm", 3: "µm"}[g.units&spaceUnits]
}

// Steps are the distances between voxels along i, j and k.
func (g Geometry) Steps() (steps [3]float64) {
	for axis := range steps {
		step := math.Abs(g.steps[1+axis])
		if !isFinite(step) || step == 0 {
			step = 1
		}
		// The shortest decimal that gives the stored float is the one that was meant.
		steps[axis], _ = strconv.ParseFloat(strconv.FormatFloat(step, 'g', -1, 32), 64)
	}
	return steps
}

// affine takes a voxel's indices, and 1, to its place: to the right, forward and up.
func (g Geometry) affine() (m [3][4]float64, known bool) {
	if g.sForm > 0 {
		return [3][4]float64{[4]float64(g.rows[:4]), [4]float64(g.rows[4:8]), [4]float64(g.rows[8:])}, true
	}
	b, c, d := g.quaternion[0], g.quaternion[1], g.quaternion[2]
	a := math.Sqrt(max(0, 1-b*b-c*c-d*d))
	m = [3][4]float64{
		{a*a + b*b - c*c - d*d, 2 * (b*c - a*d), 2 * (b*d + a*c), g.quaternion[3]},
		{2 * (b*c + a*d), a*a + c*c - b*b - d*d, 2 * (c*d - a*b), g.quaternion[4]},
		{2 * (b*d - a*c), 2 * (c*d + a*b), a*a + d*d - b*b - c*c, g.quaternion[5]},
	}
	steps := g.Steps()
	steps[2] = math.Copysign(steps[2], g.steps[0])
	for row := range m {
		for axis, step := range steps {
			m[row][axis] *= step
		}
	}
	return m, g.qForm > 0
}

// Directions names the side of the body that each of i, j and k leads to most nearly, as in "RAS"
// for right, anterior and superior. It is empty if the header does not say.
func (g Geometry) Directions() string {
	m, known := g.affine()
	if !known {
		return ""
	}
	var letters [3]byte
	var taken [3]bool
	for range letters {
		best, bestRow, bestAxis := 0.0, 0, 0
		for axis := range letters {
			length := math.Sqrt(m[0][axis]*m[0][axis] + m[1][axis]*m[1][axis] + m[2][axis]*m[2][axis])
			for row := range m {
				if cosine := math.Abs(m[row][axis]) / length; cosine > best && !taken[row] && letters[axis] == 0 {
					best, bestRow, bestAxis = cosine, row, axis
				}
			}
		}
		if best == 0 {
			return ""
		}
		taken[bestRow], letters[bestAxis] = true, Forward[bestRow]
		if m[bestRow][bestAxis] < 0 {
			letters[bestAxis] = Backward[bestRow]
		}
	}
	return string(letters[:])
}

// Forward and Backward have the letters of the two directions along each axis of the body.
const (
	Forward  = "RAS"
	Backward = "LPI"
)

// IsPlaced is false for the affines that scripts give to an array when they have none: those that only scale it.
func (g Geometry) IsPlaced() bool {
	m, known := g.affine()
	for row := range m {
		for column, v := range m[row] {
			if row == column && v < 0 || row != column && v != 0 {
				return known
			}
		}
	}
	return false
}
