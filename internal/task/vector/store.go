package vector

import (
	"context"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	maxDimensions    = 16000
	maxResults       = 1000
	maxNameBytes     = 512
	maxDocumentBytes = 1 << 20
	maxResultBytes   = 8 << 20
)

// Store keeps indexes. It makes one at the first write, which also fixes the length of its vectors.
type Store interface {
	// Put stores a document, in place of any with its id.
	Put(ctx context.Context, place Place, document Document) error
	// Search shows visit the documents that are nearest to a vector, nearest first. An index that does not exist has none.
	Search(ctx context.Context, place Place, vector []float32, most int, visit func(Hit) error) error
}

// Place is where documents are.
type Place struct {
	Index string
	// Namespace is a part of the index, and has nothing to do with the server's namespaces.
	Namespace string
	// Metric is empty for the index's own, which is that of its first write.
	Metric Metric
}

func (p Place) String() string {
	if p.Namespace == "" {
		return fmt.Sprintf("the index %q", p.Index)
	}
	return fmt.Sprintf("the namespace %q of the index %q", p.Namespace, p.Index)
}

func (p Place) check() error {
	if isBlank(p.Index) || strings.Trim(p.Index, ".") == "" { // dots alone cannot stand in the path of a URL
		return refuse("the input needs the name of an index")
	}
	if err := checkName("index", p.Index); err != nil {
		return err
	}
	return checkName("namespace", p.Namespace)
}

func checkName(key, name string) error {
	if len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl) {
		return refuse("%s must be at most %d bytes, with no control character", key, maxNameBytes)
	}
	return nil
}

// Document is what an index holds under one id.
type Document struct {
	ID, Text string
	Metadata jsonv.Raw
	Vector   []float32
	// Masked are the keys in it that its writer's run hides. Only the built-in store keeps them.
	Masked []string
}

func (d Document) check() error {
	if len(d.Text)+len(d.Metadata) > maxDocumentBytes {
		return refuse("text and metadata are larger than the limit of %d MB: split the text, and index each part under an id of its own", maxDocumentBytes>>20)
	}
	return checkName("the document's id", d.ID)
}

// Hit is a document that was found, without its Vector.
type Hit struct {
	Document
	// ParentID is empty if it is the document's own.
	ParentID string
	Distance float64
}

// WrongLength is the error for a vector that does not fit an index.
func WrongLength(place Place, got, want int) error {
	return fmt.Errorf("the vector has %d dimensions, but %s holds vectors of %d: use the model and dimensions that it was written with", got, place, want)
}

// Metric is a way to measure distance, as pgvector defines it.
type Metric string

// The metrics. The default is L2.
const (
	L2           Metric = "l2"
	Cosine       Metric = "cosine"
	InnerProduct Metric = "inner_product"
)

// Distance is lowest for the vectors that are most alike. They must have the same length.
func (m Metric) Distance(a, b []float32) float64 {
	b = b[:len(a)]
	var sum, aa, bb float64
	if m != Cosine && m != InnerProduct {
		for i, x := range a {
			d := float64(x) - float64(b[i])
			sum += d * d
		}
		return math.Sqrt(sum)
	}
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		sum, aa, bb = sum+x*y, aa+x*x, bb+y*y
	}
	switch {
	case m == InnerProduct:
		return 0 - sum
	case aa == 0 || bb == 0: // it has no direction
		return 1
	}
	return 1 - min(max(sum/math.Sqrt(aa*bb), -1), 1)
}
