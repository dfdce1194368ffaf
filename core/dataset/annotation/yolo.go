package annotation

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// parseYOLO reads a line for each object: its class's number, which is its label,
// and then the corners of its outline as shares of the image's width and height.
func parseYOLO(text string) (*File, error) {
	const boxFields = 5
	file := &File{Format: YOLO, Sheets: make([]Sheet, 1)}
	sheet := &file.Sheets[0]
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		class, err := strconv.ParseFloat(fields[0], 64) // NumPy writes 1.0
		if err != nil || class < 0 || class != math.Trunc(class) || len(fields) < boxFields {
			if file.PassedOver+len(sheet.Shapes) == 0 {
				return nil, ErrUnknownFormat
			}
			return nil, fmt.Errorf("line %d is not a class's number and then coordinates", i+1)
		}
		corners, err := yoloCorners(fields[1:])
		switch {
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		case len(fields) == boxFields:
			file.PassedOver++
			continue
		}
		sheet.Shapes = append(sheet.Shapes, Shape{Label: strconv.FormatFloat(class, 'f', 0, 64), trace: func(c *canvas) error {
			ring := make([]point, len(corners))
			for i, corner := range corners {
				ring[i] = point{corner.x * float64(c.width), corner.y * float64(c.height)}
			}
			c.rings(ring)
			return nil
		}})
	}
	return file.listLabels(), nil
}

func yoloCorners(fields []string) ([]point, error) {
	const overhang = 0.5 // outlines may be drawn a little past the image's edge
	shares := make([]float64, len(fields))
	for i, field := range fields {
		share, err := strconv.ParseFloat(field, 64)
		if err != nil || share < -overhang || share > 1+overhang {
			return nil, fmt.Errorf("%q is no YOLO coordinate, which is a number from 0 to 1 such as 0.25; "+
				"export the labels for segmentation, and not for poses or in pixels", field)
		}
		shares[i] = share
	}
	if len(shares)%2 == 1 {
		return nil, errors.New("it has an odd number of coordinates; if the last is a confidence, as in predictions, save the labels without it")
	}
	return points(shares)
}
