package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/potts/potts/internal/testenv"
)

// A gdalInfo is a part of what gdalinfo says.
type gdalInfo struct {
	CoordinateSystem struct{ WKT string }
	GeoTransform     []float64
	Bands            []struct {
		Checksum    int
		Description string
		Categories  []string
		Overviews   []struct{ Size []int }
		NoDataValue json.RawMessage
	}
}

func (u user) gdalInfo(file string) (info gdalInfo) {
	u.Helper()
	u.check(json.Unmarshal([]byte(testenv.GDAL(u, u.home, "gdalinfo -json -checksum "+file)), &info))
	return info
}

func TestTheMappersWalkThrough(t *testing.T) {
	const sunny, clouded = "LE70220491999322EDC01_stack", "LE70220492002106EDC00_stack"
	landsat := testenv.Shared(t, "landsat")
	u := newUser(t, "count=3,width=32,height=32")
	u.check(os.CopyFS(u.path("scene"), os.DirFS(landsat)))
	image := u.gdalInfo("scene/" + sunny + ".gtif")
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "maps.md"))
	u.check(err)
	_, commands, _ := strings.Cut(string(page), "```sh\n")
	commands, _, _ = strings.Cut(commands, "```")
	testenv.GDAL(t, u.home, fmt.Sprintf("export PATH=%q:$PATH POTTS_CACHE_DIR=cache\n%s", u.bin, commands))

	const forestRecipe = 56.1 // scikit-image's mean IoU on the same folds
	if m := u.metrics("model"); m.HeldOut != "polygons" || m.MeanIoU < forestRecipe {
		t.Errorf("held-out %s score %v", m.HeldOut, m.MeanIoU)
	}
	labels, probabilities := u.gdalInfo("model/predictions/"+sunny+".tif"), u.gdalInfo("maps/"+sunny+".probabilities.tif")
	for _, made := range []gdalInfo{labels, probabilities} {
		if made.CoordinateSystem != image.CoordinateSystem || !reflect.DeepEqual(made.GeoTransform, image.GeoTransform) ||
			len(made.Bands[0].Overviews) == 0 || made.Bands[0].NoDataValue == nil {
			t.Errorf("got %+v for %+v", made, image)
		}
	}
	if names := strings.Join(labels.Bands[0].Categories, ","); names != ",forest,water,herbaceous,barren,urban" || probabilities.Bands[1].Description != "water" {
		t.Errorf("the classes are %s, and the second band is %s", names, probabilities.Bands[1].Description)
	}
	testenv.GDAL(t, u.home, "gdal_create -q -if maps/"+sunny+".tif back.tif; gdal_rasterize -q -a value maps/"+sunny+".geojson back.tif")
	if u.gdalInfo("back.tif").Bands[0].Checksum != labels.Bands[0].Checksum {
		t.Error("the polygons do not give the map back")
	}
	hectares := 0.0
	for _, cell := range strings.Split(strings.Fields(strings.SplitN(string(u.read("maps/areas.csv")), "\n", 2)[1])[0], ",")[8:13] {
		own, _ := strconv.ParseFloat(cell, 64)
		hectares += own
	}
	if math.Abs(hectares-250*250*0.09) > 1e-6 {
		t.Errorf("the classes cover %v ha", hectares)
	}
	u.says(u.potts("predict", "model/model.potts", "scene/"+clouded+".gtif", "--out", "maps", "--areas", "--polygons"), "1 more were already there")
}
