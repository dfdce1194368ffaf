package dataset

import (
	"errors"
	"strconv"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/yamlfile"
)

// ParseValidity reads the value of a dataset file's key validity. It is nil if the key is absent.
func ParseValidity(node *yamlfile.Node) (*imageio.Validity, error) {
	if node.Absent() {
		return nil, nil
	}
	const example = "such as `validity: {band: 8, invalid: [2, 4]}`"
	if node.Kind != yamlfile.Map {
		return nil, node.Errorf("validity needs a band and its values, %s", example)
	}
	errs := []error{node.CheckKeys("band", "valid", "invalid", "invalid_bits")}
	numbers := func(key string, least, most int) (numbers []int) {
		entries, err := scalars(node.Get(key), key)
		errs = append(errs, err)
		for _, e := range entries {
			n, err := strconv.Atoi(e.text)
			if err != nil || n < least || n > most {
				errs = append(errs, e.Errorf("%s takes whole numbers from %d to %d, not %q", key, least, most, e.text))
			}
			numbers = append(numbers, n)
		}
		return numbers
	}
	const bits = 24 // that a sample keeps exactly
	bands := numbers("band", 1, imageio.MaxBands)
	v := &imageio.Validity{Valid: numbers("valid", -1<<bits, 1<<bits), Invalid: numbers("invalid", -1<<bits, 1<<bits), InvalidBits: numbers("invalid_bits", 0, bits-1)}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(bands) != 1 || len(v.Valid)+len(v.Invalid)+len(v.InvalidBits) == 0 {
		return nil, node.Errorf("validity needs one band, and valid, invalid or invalid_bits, %s", example)
	}
	v.Band = bands[0]
	return v, nil
}
