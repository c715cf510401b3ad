package definition

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var (
	unsafeInName = regexp.MustCompile(`^[.-]|[^\pL\pN_.-]+`)
	// deviceName is what Windows opens as a device, whatever follows the first dot.
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\pN|lpt\pN)(\.|$)`)
)

// maxStem, in characters of up to four bytes, keeps a name within the 255 bytes of most file systems.
const maxStem = 56

// fileName returns a path that is safe on every system. If the name had to be changed, or is to be told from its like, it has a digest.
func (d *Definition) fileName(ambiguous bool) string {
	stem := unsafeInName.ReplaceAllString(d.Name, "_")
	stem = fmt.Sprintf("%.*s", maxStem, deviceName.ReplaceAllString(stem, "${1}_${2}"))
	if stem != d.Name || ambiguous {
		digest := sha256.Sum256([]byte(d.Name))
		stem += fmt.Sprintf("~%x", digest[:4])
	}
	if d.Version != nil {
		stem += fmt.Sprintf(".v%d", *d.Version)
	}
	return path.Join(d.Kind.folder, stem+".yaml")
}

// folded is the same for two paths that some file system takes for one.
func folded(path string) string { return cases.Fold().String(norm.NFD.String(path)) }
