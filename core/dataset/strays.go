package dataset

// strays counts the pixels of a mask that had no declared value.
type strays struct{ snapped, ignored int }

func (l *legend) mendStrays(p pixels, _ []uint8, unknown []run) (strays, error) {
	return strays{}, l.undeclared(unknown[0].value.String(), unknown[0].from, p.Width)
}
