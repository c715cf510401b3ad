package limit

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var sizeForm = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([KMGT])I?)?B?$`)

// ParseSize reads a number of bytes, such as 256MB or 1.5GiB. Units are powers of 1024, as memory is counted.
func ParseSize(text string) (int64, error) {
	match := sizeForm.FindStringSubmatch(strings.ToUpper(text))
	if match == nil {
		return 0, fmt.Errorf("expected a size such as 256MB or 1GB, but found %q", text)
	}
	size, _ := strconv.ParseFloat(match[1], 64)
	if unit := match[2]; unit != "" {
		size = math.Ldexp(size, 10*(1+strings.Index("KMGT", unit)))
	}
	if size >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is too large a size", text)
	}
	return int64(size), nil
}

// Size words a number of bytes as a flag would take it.
func Size(bytes int64) string {
	for _, unit := range []struct {
		name  string
		shift int
	}{{"GB", 30}, {"MB", 20}, {"KB", 10}} {
		if bytes > 0 && bytes%(1<<unit.shift) == 0 {
			return fmt.Sprintf("%d %s", bytes>>unit.shift, unit.name)
		}
	}
	return fmt.Sprintf("%d bytes", bytes)
}
