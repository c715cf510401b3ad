package plan

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Labels stay in their run's header, which must be small, and each is indexed.
const (
	MaxLabels          = 50
	maxLabelKeyBytes   = 128
	maxLabelValueBytes = 1024
)

// labelKey keeps a key within what the search language can name.
var labelKey = regexp.MustCompile(`^[\p{L}\p{N}_./:-]+$`)

// CheckLabel says why a run cannot have a label.
func CheckLabel(key, value string) error {
	switch {
	case len(key) > maxLabelKeyBytes:
		return fmt.Errorf("a label's key is %d bytes long, and the limit is %d", len(key), maxLabelKeyBytes)
	case !labelKey.MatchString(key):
		return errors.New("a label's key must be made of letters, digits and _ . / : -")
	case len(value) > maxLabelValueBytes:
		return fmt.Errorf("a label's value is %d bytes long, and the limit is %d", len(value), maxLabelValueBytes)
	case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
		return errors.New("a label's value must be UTF-8 text without a NUL character")
	}
	return nil
}
