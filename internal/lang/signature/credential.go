package signature

import (
	"regexp"

	"github.com/attacca-engine/attacca/internal/lang/conceal"
)

var reference = regexp.MustCompile(`^([A-Za-z]+ )?\$\{workflow\.secrets\.([A-Za-z0-9_-]+)\}$`)

// Reference reads a key or a header's value that names a stored secret. The scheme, such as "Bearer ", goes before that.
func Reference(credential string) (scheme, secret string, ok bool) {
	match := reference.FindStringSubmatch(credential)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// IsKept reports whether a credential that is being saved stands for the stored one.
func IsKept(credential string) bool { return credential == "" || credential == conceal.Stars }

// IsLiteral reports whether a credential is spelled out.
func IsLiteral(credential string) bool {
	return !IsKept(credential) && !reference.MatchString(credential)
}
