package predict

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/model"
)

func optionsWith(out string, classNames ...string) Options {
	o := Options{Model: &model.Model{}, Out: out}
	for _, name := range classNames {
		o.Model.Classes = append(o.Model.Classes, dataset.Class{Name: name})
	}
	return o
}

func checkAreasFile(t *testing.T, o Options, err error, want string) {
	t.Helper()
	if got, _ := os.ReadFile(filepath.Join(o.Out, areasFile)); err != nil || string(got) != want {
		t.Errorf("%v; got\n%swant\n%s", err, got, want)
	}
}

func TestAreasKeepTheRowsOfEarlierCommands(t *testing.T) {
	first := optionsWith(t.TempDir(), "ground", "-pit")
	err := first.AddAreas([]Area{{Image: "=b.png", Width: 2, Height: 2, Pixels: []int64{1, 3}}, {Image: "c.png", Width: 2, Height: 2, Pixels: []int64{1, 1}, Unlike: "too dark; grey"}})
	checkAreasFile(t, first, err, "image,width,height,ground,'-pit,unlike the training images\n'=b.png,2,2,1,3,\nc.png,2,2,1,1,too dark; grey\n")

	second := optionsWith(first.Out, "crack", "ground")
	err = second.AddAreas([]Area{{Image: "c.png", Width: 2, Height: 2, Pixels: []int64{0, 4}}, {Image: "a.png", Width: 3, Height: 1, Pixels: []int64{2, 1}}})
	checkAreasFile(t, first, err, "image,width,height,crack,ground,'-pit\n'=b.png,2,2,,1,3\na.png,3,1,2,1,\nc.png,2,2,0,4,\n")

	if err := second.dropAreas([]string{"=b.png", "c.png"}); err != nil {
		t.Fatal(err)
	}
	checkAreasFile(t, first, second.AddAreas(nil), "image,width,height,crack,ground\na.png,3,1,2,1\n")
}

func TestShardsAtOnceLoseNoRow(t *testing.T) {
	const shards = 9
	whole, want := optionsWith(t.TempDir(), "a"), "image,width,height,a\n"
	var running sync.WaitGroup
	for i := 1; i <= shards; i++ {
		o := whole
		o.Shard, want = Shard{i, shards}, want+fmt.Sprintf("%d,1,1,1\n", i)
		running.Go(func() {
			if err := o.AddAreas([]Area{{Image: fmt.Sprint(i), Width: 1, Height: 1, Pixels: []int64{1}}}); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	checkAreasFile(t, whole, nil, want)
	if files, _ := os.ReadDir(whole.Out); len(files) != 1+shards {
		t.Errorf("the folder holds %v", files)
	}
}

func TestATableThatAUserHasAddedToIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"name,score\nx,1\n", "image,width,height,a,weight\nb,2,2,4,7\n", "image,width,height,a,remark\nb,2,2,4,fine\n", "image,width,height,a\nb,2,2,4\ntotal,,,4\n",
	} {
		o := optionsWith(t.TempDir(), "a")
		if err := os.WriteFile(filepath.Join(o.Out, areasFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := o.AddAreas(nil); err == nil || !strings.Contains(err.Error(), "potts did not write it") {
			t.Errorf("%q gave %v", text, err)
		}
		checkAreasFile(t, o, o.dropAreas([]string{"b"}), text)
	}
}

func TestAreasOfMapsAndVolumesAreReadBack(t *testing.T) {
	o := optionsWith(t.TempDir(), "a", "b")
	err := errors.Join(
		o.AddAreas([]Area{{Image: "map.tif", Width: 2, Height: 2, Pixels: []int64{1, 3}, Ground: []int64{9e6, 27e6}, Unlike: "dark"}}),
		o.AddAreas([]Area{{Image: "stack.tif", Width: 2, Height: 2, Depth: 5, Pixels: []int64{15, 5}}}),
		o.AddAreas(nil))
	checkAreasFile(t, o, err, "image,width,height,depth (slices),a,b,a (ha),b (ha),unlike the training images\n"+
		"map.tif,2,2,1,1,3,0.09,0.27,dark\nstack.tif,2,2,5,15,5,,,\n")
}
