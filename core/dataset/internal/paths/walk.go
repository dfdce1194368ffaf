package paths

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/filekind"
)

// imageExtensions includes formats that cannot be read, so that such a file
// gets a message and is not passed over as if it were no image.
var imageExtensions = []string{
	".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".npy", ".nii", packedNIfTI,
	".heic", ".heif", ".avif", ".jp2", ".jxl", ".pgm", ".ppm",
}

// otherExtensions are never those of images: labels, and the overviews and masks that GDAL keeps beside an image.
var otherExtensions = []string{".txt", ".json", ".geojson", ".xml", ".csv", ".yaml", ".ovr", ".msk"}

// IsImage reports whether a file is an image: by its extension if that is a usual one, and otherwise by its content.
func IsImage(file string) bool {
	return IsImageName(file) || !slices.Contains(otherExtensions, strings.ToLower(Ext(file))) && imageio.IsImage(file)
}

// IsImageName reports whether a file has one of the usual extensions of images.
func IsImageName(name string) bool {
	return slices.Contains(imageExtensions, strings.ToLower(Ext(name)))
}

// isClutter recognises what operating systems and tools leave in folders.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "lost+found"}, strings.ToLower(name))
}

// Composed spells accents one way; macOS stores them apart from their letters.
func Composed(name string) string { return norm.NFC.String(name) }

// Fold makes names equal that some file system would not tell apart.
func Fold(name string) string {
	name = Composed(name)
	if utf8.ValidString(name) {
		return strings.ToLower(name)
	}
	// ToLower would make all bytes that are not UTF-8 alike.
	var folded []byte
	for at, r := range name {
		if r == utf8.RuneError {
			folded = append(folded, name[at])
		} else {
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
	}
	return string(folded)
}

// Unpadded drops the leading zeros of the numbers in a name. Those after a decimal point stay.
func Unpadded(name string) string {
	isDigit := func(at int) bool { return at >= 0 && at < len(name) && '0' <= name[at] && name[at] <= '9' }
	kept, leading := make([]byte, 0, len(name)), false
	for at := range len(name) {
		if !isDigit(at - 1) {
			leading = !isDigit(at-2) || name[at-1] != '.'
		}
		leading = leading && name[at] == '0' && isDigit(at+1)
		if !leading {
			kept = append(kept, name[at])
		}
	}
	return string(kept)
}

// PaintMarker is a file in the folder that `potts paint` writes to. Such a folder
// holds no images of the user's, so it is listed only where a path names it.
const PaintMarker = ".potts-paint"

// List returns the files below root as sorted slash paths. It follows links,
// and enters only the folders that enter accepts.
func List(root string, enter func(folder string) bool) (names []string, errs []error) {
	var visit func(folder string, above []fs.FileInfo)
	visit = func(folder string, above []fs.FileInfo) {
		full := filepath.Join(root, folder)
		if info, err := os.Stat(full); err == nil {
			if slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				return // a link to one of its own parents
			}
			above = append(above, info)
		}
		entries, err := os.ReadDir(full)
		if err != nil {
			errs = append(errs, err)
		}
		if folder != "" && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == PaintMarker }) {
			return
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			kind := filekind.Follow(filepath.Join(root, name), entry)
			switch {
			case isClutter(entry.Name()):
			case filekind.IsFile(kind):
				names = append(names, name)
			case kind.IsDir() && enter(name):
				visit(name, above)
			}
		}
	}
	visit("", nil)
	return names, errs
}

// ListAll is [List] for every folder.
func ListAll(root string) ([]string, []error) { return List(root, func(string) bool { return true }) }

// Resolve finds a path that a dataset file in folder has written.
func Resolve(folder, written string) string {
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	if strings.HasPrefix(written, "..") {
		// Cleaning link/../x would lose where the link leads.
		if target, err := filepath.EvalSymlinks(folder); err == nil {
			folder = target
		}
	}
	return filepath.Join(folder, written)
}

// SharedEnd counts the equal elements at the ends of two lists.
func SharedEnd(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
