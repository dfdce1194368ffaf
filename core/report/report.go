// Package report writes report.html, for a run or for an experiment.
//
// A report is one file that needs no network. Its charts are SVG made here, and
// its pictures are thumbnails of a bounded number of images, so its size grows
// only by a line of figures for each further image. All text goes through html/template.
package report

import (
	"embed"
	"fmt"
	"html/template"
	"image/color"
	"io"
	"path/filepath"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/atomicfile"
)

//go:embed page
var page embed.FS

// write fills one of the page's templates. They are parsed here, so that other commands never pay for it.
func write[T any](folder, name string, content T) error {
	style, _ := page.ReadFile("page/style.css") // embedded, so always there
	script, _ := page.ReadFile("page/images.js")
	templates, err := template.New("").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"script":  func() template.JS { return template.JS(script) },
		"figure":  score.Format,
		"seconds": formatSeconds,
		"hex":     func(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A) },
	}).ParseFS(page, "page/*.html")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder, result.ReportFile), func(w io.Writer) error {
		return templates.ExecuteTemplate(w, name, content)
	})
}

func formatSeconds(s float64) string {
	if s >= 100 {
		return fmt.Sprintf("%.0f s", s)
	}
	return fmt.Sprintf("%.2f s", s)
}

// shortened cuts a text that has to fit a drawing.
func shortened(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

// evenly picks at most count items, at equal steps from the first to the last.
func evenly[T any](items []T, count int) []T {
	if len(items) <= count {
		return items
	}
	picked := make([]T, count)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(count-1)]
	}
	return picked
}
