package plan

import (
	"fmt"
	"testing"
)

// imagesOf has an image for each class given, which holds that class alone, with so many pages to a file.
func imagesOf(pages int, classes ...int) (images []Image) {
	for i, class := range classes {
		images = append(images, Image{File: fmt.Sprint(i / pages)})
		images[i].Classes[class] = true
	}
	return images
}

func TestImagesAreDealtSoThatNoFoldHoldsAllOfAClass(t *testing.T) {
	// Dealt in turn, each class would fill one fold.
	folds, suitable := DealImages(imagesOf(1, 0, 1, 2, 0, 1, 2, 3), 3)
	if want := (Classes{3: true}); !suitable || folds.Stranded != want {
		t.Errorf("suitable is %v, with %d stranded classes; want only the class of one image", suitable, folds.Stranded.Len())
	}
	if _, suitable := DealImages(imagesOf(1, 0, 1, 2, 3, 4, 5), 3); suitable {
		t.Error("whole images are held out, though each is the only one of its class")
	}
}

func TestPagesOfAFileShareAFoldIfThereAreFilesEnough(t *testing.T) {
	for pages, together := range map[int]bool{2: true, 6: false} {
		folds, _ := DealImages(imagesOf(pages, make([]int, 12)...), 3)
		first, _ := folds.OfImage(0)
		second, _ := folds.OfImage(1)
		if got := first == second; got != together {
			t.Errorf("with %d pages a file, the first two share a fold: %v", pages, got)
		}
	}
}
