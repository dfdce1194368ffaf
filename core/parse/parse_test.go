package parse

import (
	"image/color"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// cowOnGrass is a root that is cut across, over a cow and over grass.
func cowOnGrass() *Tree {
	grass, cow := energy.State{}, energy.State{Classes: [3]uint8{1, 1, 1}}
	g := &energy.Graph{
		Frame: raster.WholeFrame(8, 16), Nodes: 3, Classes: 2,
		Edges: []energy.Edge{{From: 0, To: 1}, {From: 0, To: 2}}, First: []int32{0, 2, 4, 5},
		Parts: &energy.Parts{
			Side: 2, Templates: []uint8{0, 0, 0, 0, 0, 0, 1, 1},
			Boxes:  []energy.Box{{Right: 8, Bottom: 16}, {Right: 8, Bottom: 8, Level: 1}, {Top: 8, Right: 8, Bottom: 16, Level: 1}},
			States: []energy.State{grass, {Template: 1, Classes: [3]uint8{1, 0, 1}}, grass, cow, grass},
		},
	}
	return New(g, []int32{1, 1, 0})
}

func TestJSONNestsTheChosenStates(t *testing.T) {
	var got strings.Builder
	if err := cowOnGrass().WriteJSON(&got, []string{"grass", "cow"}); err != nil {
		t.Fatal(err)
	}
	want := `{"format":"potts parse","width":8,"height":16,"templates":[["00","00"],["00","11"]],"roots":[` +
		`{"box":[0,0,8,16],"template":1,"classes":["cow","grass"],"children":[` +
		`{"box":[0,0,8,8],"template":0,"classes":["cow"]},{"box":[0,8,8,16],"template":0,"classes":["grass"]}]}]}` + "\n"
	if got.String() != want {
		t.Errorf("got  %swant %s", got.String(), want)
	}
}

func TestSheetShowsEachLevelAtTheSizeAsked(t *testing.T) {
	sheet := cowOnGrass().Sheet(32, []color.RGBA{{G: 255, A: 255}, {B: 255, A: 255}})
	if size := sheet.Rect.Size(); size.X != 2*16+gap || size.Y != 32 {
		t.Fatalf("the sheet is %v", size)
	}
	const outline = 2
	for _, at := range [][3]int{{3, 15, 1}, {3, 16, 0}, {17, 3, outline}, {30, 15, 1}, {30, 16, outline}, {30, 17, 0}} {
		if got := sheet.ColorIndexAt(at[0], at[1]); int(got) != at[2] {
			t.Errorf("(%d, %d) is %d, not %d", at[0], at[1], got, at[2])
		}
	}
}
