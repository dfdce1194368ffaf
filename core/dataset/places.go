package dataset

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/phrase"
)

// This file refuses labels that may not lie where their image does, and gives the command that mends them.

func (l *layerFile) projectedFor(image string, place *geo.Place) (*annotation.Projected, error) {
	if place == nil {
		return nil, fmt.Errorf("%s does not say where it lies, so the shapes of %s cannot be put on it; if it is no image of the data set, name it in leave_out. "+
			"If a world file or control points place it, make a GeoTIFF with:\n  gdalwarp %s %s", image, l.path, phrase.Shell(image), beside(image, "-placed.tif"))
	}
	projected, err := l.Project(place.System)
	if err == nil {
		return projected, nil
	}
	mended := beside(l.path, "-projected.gpkg") + " " + phrase.Shell(l.path)
	switch first, system := systemArgument(image, place.System); {
	case !place.System.IsStated():
		return nil, fmt.Errorf("%s does not name its coordinate system; give its EPSG code in:\n  gdal_translate -a_srs EPSG:CODE %s %s",
			image, phrase.Shell(image), beside(image, "-placed.tif"))
	case errors.Is(err, annotation.ErrNoSystem):
		return nil, fmt.Errorf("%s does not name its coordinate system. If it is that of %s, which is %s, say so with:\n  %sogr2ogr -a_srs %s %s",
			l.path, image, place.System, first, system, mended)
	default:
		return nil, fmt.Errorf("%s is in %s, but %s is in %s; convert the labels with:\n  %sogr2ogr -t_srs %s %s",
			l.path, l.System, image, place.System, first, system, mended)
	}
}

// systemArgument names an image's system to GDAL. One without a code goes through a file, which a first command writes.
func systemArgument(image string, system geo.System) (first, argument string) {
	if system.EPSG() != 0 {
		return "", fmt.Sprintf("EPSG:%d", system.EPSG())
	}
	argument = beside(image, ".wkt")
	return fmt.Sprintf("gdalsrsinfo -o wkt1 --single-line %s > %s\n  ", phrase.Shell(image), argument), argument
}

// beside names a new file after another, for a shell.
func beside(file, ending string) string {
	return phrase.Shell(filepath.Join(filepath.Dir(file), paths.Stem(filepath.Base(file))+ending))
}

// checkGrid is an error if a mask or a further band says that it lies elsewhere than its image. One that says nothing is taken to fit.
func checkGrid(file string, own imageio.Header, image string, wanted imageio.Header, options string) error {
	place := wanted.Place
	if place == nil || own.Place == nil || own.Box() == wanted.Box() && place.SameGrid(own.Place, wanted.Width, wanted.Height) {
		return nil
	}
	problem := fmt.Sprintf("%s lies on another grid than %s", file, image)
	if !place.IsNorthUp() {
		return fmt.Errorf("%s, which is rotated; first make that upright with:\n  gdalwarp %s %s", problem, phrase.Shell(image), beside(image, "-upright.tif"))
	}
	left, top := place.ToMap(0, 0)
	right, bottom := place.ToMap(float64(wanted.Width), float64(wanted.Height))
	var extent []string
	for _, edge := range []float64{left, bottom, right, top} {
		extent = append(extent, strconv.FormatFloat(edge, 'f', -1, 64))
	}
	first := ""
	if place.System.IsStated() {
		var system string
		first, system = systemArgument(image, place.System)
		options += " -t_srs " + system
	}
	return fmt.Errorf("%s; resample it with:\n  %sgdalwarp %s -te %s -ts %d %d %s %s",
		problem, first, options, strings.Join(extent, " "), wanted.Width, wanted.Height, phrase.Shell(file), beside(file, "-resampled.tif"))
}

// checkMaskGrid has the ground that a mask does not reach marked as without data, since 0 may be a class.
func checkMaskGrid(mask string, own imageio.Header, it *item) error {
	options := "-r near"
	if !own.MayLackData {
		options += " -dstalpha"
	}
	return checkGrid(mask, own, it.path, it.headers[0], options)
}
