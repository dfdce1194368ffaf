package discover

import (
	"regexp"
	"strings"
)

// A vocabulary is words that people put in the names of files and folders.
type vocabulary struct{ *regexp.Regexp }

// newVocabulary takes parts that may stand anywhere, and words that must stand alone.
func newVocabulary(parts, whole string) vocabulary {
	return vocabulary{regexp.MustCompile(parts + `|(?:^|[^a-z])(?:` + whole + `)(?:$|[^a-z])`)}
}

func (v vocabulary) count(text string) int { return len(v.FindAllString(strings.ToLower(text), -1)) }

func (v vocabulary) in(text string) bool { return v.MatchString(strings.ToLower(text)) }

var (
	labelWords = newVocabulary(`mask|label|truth|annot|segment|manual|trimap|scribble|target|gtfine`, `gts?|segs?|anns?|lbls?`)
	// Pictures that were made from the images or from their labels.
	previewWords = newVocabulary(`visuali[sz]|viz|overlay|preview|predict|thumb|quicklook|probabilit|superpixel`, `vis|preds?|probs?|npy|flows|weights?|tci`)
	staleWords   = newVocabulary(`backup|(?:mask|label)s?[-_ ]?old|old[-_ ]?(?:mask|label)`, `bak|copy`)
	changeWords  = newVocabulary(`before|after|change`, `pre|post|im2|t2|b`)
	objectWords  = newVocabulary(`object|instance`, `obj|inst`)
	// The same labels in another form, or mere markers of them.
	variantWords = newVocabulary(objectWords.String()+`|colou?r|track|marker|keypoint`, `rgb`)
	personWords  = newVocabulary(`annotator|rater|expert|observer|reader|grader|\}(?:st|nd)`, `1st|2nd`)
	bandWords    = newVocabulary(`depth|infrared|thermal|elevation`, `nir|ir|n?dsm|dem`)
	soundWords   = newVocabulary(`healthy|negative|(?:no|non|not|without)[-_ ]?(?:defect|crack)`, `good|ok|normal|free|sound`)
	kindWords    = newVocabulary(`defect|anomal|crack|scratch|hole|stain|broken`, `dents?|rust|class(?:es)?`)
)

// The names that people give to the lists or folders of each split.
var splitWords = [3][]string{{"train", "training", "tr"}, {"val", "valid", "validation", "validate"}, {"test", "testing", "ts"}}
