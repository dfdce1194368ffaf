package discover

import (
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/fixture"
	"github.com/potts/potts/internal/testenv"
)

func TestALayerIsFoundWithItsBandsNumbersAndNames(t *testing.T) {
	t.Parallel()
	folder := fixture.Write(t, map[string]string{"red.png": fixture.Photograph(1), "nir.png": fixture.Photograph(2), "drawn.csv": `WKT,plot,MC_ID,MC_name
"POLYGON ((0 0,0 4,4 4,0 0))",a,20,wood
"POLYGON ((8 8,8 12,12 12,8 8))",b,20,wood
"POLYGON ((8 0,8 4,12 4,8 0))",c,3,marsh
`})
	testenv.GDAL(t, folder, `for band in red nir; do gdal_translate -q -a_srs EPSG:27700 -a_ullr 0 16 16 0 $band.png $band.tif; done
		ogr2ogr -a_srs EPSG:27700 -oo KEEP_GEOM_COLUMNS=NO plots.shp drawn.csv; rm *.png drawn.csv`)
	drafts, err := Discover(folder, 0)
	if err != nil || len(drafts) != 1 {
		t.Fatal(drafts, err)
	}
	text := strings.Join(strings.Fields(string(drafts[0].text(""))), " ")
	for _, want := range []string{"images: - nir.tif - red.tif masks: plots.shp attribute: MC_ID", `marsh: "3"`, `wood: "20"`, "ignore: - _background_"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text)
		}
	}
	if classes := drafts[0].Data.Classes; classes[0].Value != "3" || classes[1].Value != "20" || drafts[0].LeftOut != nil {
		t.Errorf("got %v, and %v", classes, drafts[0].LeftOut)
	}
}
