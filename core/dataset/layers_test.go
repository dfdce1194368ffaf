package dataset

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/fixture"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/sdk/raster"
)

// drawnLayer has a polygon with a hole and heights, one in two parts that runs off the image, one inside another, and one without a class.
const drawnLayer = `WKT,code,kind
"POLYGON Z ((700031 5299971 5,700733 5299907 5,700611 5299303 5,700042 5299411 5,700031 5299971 5),(700201 5299801 5,700403 5299811 5,700307 5299507 5,700201 5299801 5))",10,лес
"MULTIPOLYGON (((700803 5299951,701500 5299901,700911 5299611,700803 5299951)),((700051 5299201,700451 5299251,700301 5298900,700051 5299201)))",300,вода
"POLYGON ((700501 5299851,700651 5299831,700561 5299601,700501 5299851))",300,вода
"POLYGON ((700801 5299401,701001 5299401,700901 5299201,700801 5299401))",,
`

const (
	makeLayer = `ogr2ogr -a_srs EPSG:32632 -oo AUTODETECT_TYPE=YES -oo KEEP_GEOM_COLUMNS=NO -nlt MULTIPOLYGONZ drawn.gpkg drawn.csv`
	makeImage = `gdal_create -q -outsize 120 100 -a_srs EPSG:32632 -a_ullr 700000 5300000 701200 5299000 image.tif`
	rasterise = `gdal_create -q -if image.tif -ot UInt16 truth.tif; gdal_rasterize -q -a code drawn.gpkg truth.tif`
)

// mapFolder has drawn.gpkg and image.tif, and whatever a script makes of them.
func mapFolder(t *testing.T, script string) string {
	t.Helper()
	t.Parallel()
	folder := files{"drawn.csv": drawnLayer}.write(t)
	testenv.GDAL(t, folder, makeLayer+"\n"+makeImage+"\n"+script)
	return folder
}

func checkAgainst(t *testing.T, folder, text, truth string) *Dataset {
	t.Helper()
	d, err := Parse([]byte(text), folder, 0)
	if err != nil {
		t.Fatal(err)
	}
	file, err := imageio.Open(filepath.Join(folder, truth))
	if err != nil {
		t.Fatal(err)
	}
	want, wantErr := file.Stored(0)
	got, gotErr := d.Train[0].Mask()
	if wantErr != nil || gotErr != nil || !HasLabels(got.Labels) {
		t.Fatal(text, wantErr, gotErr)
	}
	for pixel, label := range got.Labels {
		value := "0"
		if label != raster.Ignored {
			value = d.Classes[label].Value
		}
		if value != fmt.Sprint(want.Sample(pixel, 0)) {
			t.Fatalf("%s\npixel %d is %s, and %v for GDAL", text, pixel, value, want.Sample(pixel, 0))
		}
	}
	return d
}

func TestLayersOfEveryFormatAndSystemAreDrawnAsByGDAL(t *testing.T) {
	folder := mapFolder(t, rasterise+`
		ogr2ogr -lco ENCODING=CP1251 same.shp drawn.gpkg
		ogr2ogr -lco ENCODING=UTF-8 -t_srs EPSG:3857 web.shp drawn.gpkg
		ogr2ogr -lco RFC7946=YES -lco COORDINATE_PRECISION=10 lonlat.geojson drawn.gpkg
		ogr2ogr -t_srs EPSG:25833 zone.geojson drawn.gpkg`)
	for _, layer := range []string{"drawn.gpkg", "same.shp", "web.shp", "lonlat.geojson", "zone.geojson"} {
		d := checkAgainst(t, folder, "images: image.tif\nattribute: CODE\nmasks: "+layer, "truth.tif")
		wantNote(t, d, "ignored 1 feature with an empty attribute")
		d, err := Parse([]byte("images: image.tif\nattribute: kind\nmasks: "+layer), folder, 0)
		if err != nil || !slices.Equal(ClassNames(d.Classes), []string{"вода", "лес"}) {
			t.Errorf("%s: %v, %v", layer, d, err)
		}
	}
}

func TestLayersFollowARotatedImageOfPoints(t *testing.T) {
	folder := mapFolder(t, `
		echo '<VRTDataset rasterXSize="120" rasterYSize="100"><SRS>EPSG:4326</SRS><GeoTransform>11.668,0.00012,0.00003,47.82,0.00002,-0.00009</GeoTransform>
			<Metadata><MDI key="AREA_OR_POINT">Point</MDI></Metadata><VRTRasterBand dataType="Byte" band="1"/></VRTDataset>' > turned.vrt
		gdal_translate -q turned.vrt image.tif
		`+rasterise)
	checkAgainst(t, folder, "images: image.tif\nattribute: code\nmasks: drawn.gpkg", "truth.tif")
}

// mend runs the commands that an error ends with.
func mend(t *testing.T, folder, text, cause string) {
	t.Helper()
	_, err := Parse([]byte(text), folder, 0)
	wantError(t, err, cause)
	_, commands, _ := strings.Cut(err.Error(), "\n")
	testenv.GDAL(t, folder, commands)
}

func TestAMismatchIsRefusedWithTheCommandThatMendsIt(t *testing.T) {
	folder := mapFolder(t, rasterise+`
		ogr2ogr -t_srs EPSG:3395 "it's.shp" drawn.gpkg
		ogr2ogr bare.shp drawn.gpkg; rm bare.prj
		gdal_translate -q -srcwin -1 -2 120 100 truth.tif shifted.tif`)
	const start = "images: image.tif\nattribute: code\nmasks: "
	mend(t, folder, start+"it's.shp", "is in WGS_1984_World_Mercator")
	checkAgainst(t, folder, start+"it's-projected.gpkg", "truth.tif")
	mend(t, folder, start+"bare.shp", "does not name its coordinate system")
	checkAgainst(t, folder, start+"bare-projected.gpkg", "truth.tif")

	const classes = "images: image.tif\nclasses: {wood: 10, water: 300}\nignore: 0\nmasks: "
	mend(t, folder, classes+"shifted.tif", "lies on another grid")
	d, err := Parse([]byte(classes+"shifted-resampled.tif"), folder, 0)
	if err != nil {
		t.Fatal(err)
	}
	got, err := d.Train[0].Mask()
	want, _ := checkAgainst(t, folder, start+"drawn.gpkg", "truth.tif").Train[0].Mask()
	if err != nil || !bytes.Equal(got.Labels[120*50:][:119], want.Labels[120*50:][:119]) {
		t.Errorf("the mended mask differs: %v", err)
	}
}

func TestLandsatsPolygonsGiveItsRaster(t *testing.T) {
	d := checkAgainst(t, testenv.Shared(t, "landsat"), "images: LE*.gtif\nmasks: training_data.shp\nattribute: id", "training_data.gtif")
	if len(d.Train) != 2 {
		t.Errorf("%s train; two dates of one ground must not be split", names(d.Train))
	}
}

func TestAValidityBandHidesPixelsAndItself(t *testing.T) {
	pixels := []uint8{7, 0, 9, 7, 2, 9, 7, 8, 9, 7, 1, 9}
	folder := files{"a.npy": fixture.NPY("1, 4, 3", pixels), "m.npy": fixture.NPY("1, 4", []uint8{0, 1, 0, 1})}.write(t)
	const start = "images: a.npy\nmasks: m.npy\naxes: YXC\nclasses: {a: 0, b: 1}\nvalidity: "
	for rule, want := range map[string][]uint8{
		"{band: 2, valid: [0, 1]}":   {0, raster.Ignored, raster.Ignored, 1},
		"{band: 2, invalid: 2}":      {0, raster.Ignored, 0, 1},
		"{band: 2, invalid_bits: 3}": {0, 1, raster.Ignored, 1},
	} {
		d, err := Parse([]byte(start+rule), folder, 0)
		if err != nil {
			t.Fatal(err)
		}
		mask, _ := d.Train[0].Mask()
		image, _ := d.Train[0].Image()
		if !bytes.Equal(mask.Labels, want) || d.Bands != 2 || !bytes.Equal(image.Uint8, bytes.Repeat([]byte{7, 9}, 4)) {
			t.Errorf("%s gives %v and %v", rule, mask.Labels, image)
		}
	}
	for rule, want := range map[string]string{"{band: 4, valid: 0}": "band 4", "{band: 2}": "valid, invalid or", "2": "such as", "{band: 0, valid: 0}": "from 1"} {
		_, err := Parse([]byte(start+rule), folder, 0)
		wantError(t, err, want)
	}
}
