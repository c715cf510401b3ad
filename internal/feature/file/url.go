package file

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net/url"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
)

// urlAge is how long a signed URL is good for the start of a request.
const urlAge = time.Minute

// operation is what a signed URL allows.
type operation string

const (
	reading operation = "read"
	writing operation = "write"
)

var signedParams = route.Options{route.Time("expires", math.MaxInt64), route.Text("signature")}

func (r *row) signature(allowed operation, expires int64) string {
	mac := hmac.New(sha256.New, []byte(r.Secret))
	fmt.Fprintf(mac, "%s %s %d", allowed, r.Entry.ID, expires)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// sign returns a URL that needs no key, and when it expires.
func (s *Service) sign(r *route.Request, file *row, allowed operation) (string, int64) {
	r.NoStore()
	expires := s.after(urlAge)
	return fmt.Sprintf("%s%s/api/files/content/%s/%s?expires=%d&signature=%s", route.Origin(s.PublicURL, r.HTTP()), route.NamespacePath(r.Namespace),
		url.PathEscape(file.WorkflowID), file.Entry.ID, expires, file.signature(allowed, expires)), expires
}

// signed returns the file that a request's URL was signed for.
func (s *Service) signed(r *route.Request, allowed operation) (*row, error) {
	file, err := s.load(r.Ctx, r.Text("fileId"))
	switch expires := r.Time("expires"); {
	case errors.Is(err, fault.ErrNotFound):
		return nil, route.ErrNoAddress
	case err != nil:
		return nil, err
	case file.WorkflowID != r.RunID() || !hmac.Equal([]byte(r.Text("signature")), []byte(file.signature(allowed, expires))):
		return nil, fault.Forbidden("the URL is not signed for this request")
	case expires < s.host.Now():
		return nil, fault.Forbidden("the URL has expired: ask for a new one")
	}
	return file, nil
}
