package definition

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/document"
)

// Outcome is what an export does about a file.
type Outcome string

// The outcomes. The last two leave a file that someone has written or edited as it is.
const (
	Written Outcome = "written"
	Current Outcome = "unchanged"
	Removed Outcome = "removed"
	// Stale is a file with a definition that the server lacks.
	Stale Outcome = "stale"
	// Differs is a file that is in the way of the server's definition.
	Differs Outcome = "differs"
)

// Exported is one definition's file.
type Exported struct {
	Outcome    Outcome `json:"outcome"`
	File       string  `json:"file"`
	Definition string  `json:"definition"`

	text []byte
}

// Export is what it takes for a folder to hold a server's definitions.
type Export struct {
	Files []Exported

	folder string
	force  bool
	// found has the folder's definitions, and occupied counts those in each file, by its folded path.
	found    map[string][]*Definition
	occupied map[string]int
}

// NewExport compares the stored definitions with a folder's, within a prefix of names. It writes nothing.
// With force, an edited file that has only one definition is treated as an export's own.
func NewExport(folder string, stored []*Definition, prefix string, force bool) (*Export, error) {
	e := &Export{folder: folder, force: force, found: map[string][]*Definition{}, occupied: map[string]int{}}
	files, err := filesIn(folder)
	if err != nil && !errors.Is(err, errNoFiles) && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		e.occupied[folded(file)] = 0
	}
	// A file that has no definitions is the user's business.
	items, _ := inParallel(files, func(file string) ([]*document.Document, error) { return readItems(file, nil) })
	local, _ := fromDocuments(items)
	for _, d := range local {
		e.found[d.key()] = append(e.found[d.key()], d)
		e.occupied[folded(d.Source.File)]++
	}
	onServer, alike := map[string]bool{}, map[string]int{}
	for _, d := range stored {
		onServer[d.key()] = true
		alike[folded(d.fileName(false))]++
	}
	for _, d := range local {
		if onServer[d.key()] || !strings.HasPrefix(d.Name, prefix) {
			continue
		}
		outcome := Stale
		if e.wrote(d.Source.File) {
			outcome = Removed
			delete(e.occupied, folded(d.Source.File))
		}
		e.Files = append(e.Files, Exported{Outcome: outcome, File: d.Source.File, Definition: d.String()})
	}
	wanted := slices.DeleteFunc(slices.Clone(stored), func(d *Definition) bool { return !strings.HasPrefix(d.Name, prefix) })
	placed, faults := inParallel(wanted, func(d *Definition) ([]Exported, error) { return e.place(d, alike[folded(d.fileName(false))] > 1) })
	e.Files = append(e.Files, placed...)
	return e, errors.Join(faults...)
}

// place keeps a definition where the folder has it, and leaves a file alone that means the same.
func (e *Export) place(d *Definition, ambiguous bool) (files []Exported, err error) {
	for _, local := range e.found[d.key()] {
		d := d
		if local.Kind == Workflow {
			d = d.asWorkflow()
		}
		file := Exported{Outcome: Differs, File: local.Source.File, Definition: d.String()}
		switch {
		case local.adopt(d) == nil && (local.equal(d) || looksEqual(local, d)):
			file.Outcome = Current
		case e.wrote(file.File), e.force && e.isAlone(local):
			file.Outcome = Written
			if file.text, err = e.text(d, file.File); err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	if files != nil {
		return files, nil
	}
	file := Exported{Outcome: Written, File: filepath.Join(e.folder, d.fileName(ambiguous)), Definition: d.String()}
	if e.occupied[folded(file.File)] > 0 {
		file.File = filepath.Join(e.folder, d.fileName(true))
	}
	_, taken := e.occupied[folded(file.File)]
	if _, err := os.Lstat(file.File); taken || err == nil && !e.wrote(file.File) { // a link may have hidden it
		file.Outcome = Differs
		return []Exported{file}, nil
	}
	file.text, err = e.text(d, file.File)
	return []Exported{file}, err
}

// looksEqual is true of a file that differs only in credentials, which an export would not write.
func looksEqual(local, stored *Definition) bool {
	a, err := local.yaml(maskedInputs(stored))
	b, _ := stored.YAML()
	return err == nil && bytes.Equal(a, b)
}

// isAlone reports whether a definition is all that its file has, and that is YAML.
func (e *Export) isAlone(d *Definition) bool {
	documents, err := document.ReadFile(d.Source.File)
	return err == nil && len(documents) == 1 && len(documents[0].Items()) == 1 && !strings.EqualFold(filepath.Ext(d.Source.File), ".json")
}

// text returns a definition's file, once it has seen that read back as the same.
func (e *Export) text(d *Definition, file string) ([]byte, error) {
	body, err := d.YAML()
	if err != nil {
		return nil, err
	}
	documents, err := document.Parse(file, bytes.NewReader(body))
	if err == nil {
		var read *Definition
		if read, err = fromDocument(documents[0]); err == nil && (read.adopt(d) != nil || !read.equal(d)) {
			err = errors.New("it would not read back as the same")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be exported: %w", d, err)
	}
	return append(e.header(file, body), body...), nil
}

// header has a checksum of a file's place and text, so that neither an edit nor a copy passes for an export's own.
func (e *Export) header(file string, body []byte) []byte {
	place, _ := filepath.Rel(e.folder, file)
	digest := sha256.Sum256(append([]byte(folded(filepath.ToSlash(place))+"\n"), body...))
	return fmt.Appendf(nil, "# attacca export %x\n", digest[:6])
}

// wrote reports whether a file is as an export left it, but for the line ends that git may have changed.
func (e *Export) wrote(file string) bool {
	text, err := os.ReadFile(file)
	header, body, _ := bytes.Cut(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"))
	return err == nil && bytes.Equal(header, bytes.TrimSpace(e.header(file, body)))
}

// Do removes and writes files, and calls done after each. Removals come first, since they may free a name.
func (e *Export) Do(done func(Exported)) error {
	for _, file := range e.Files {
		var err error
		switch file.Outcome {
		case Removed:
			err = os.Remove(file.File)
		case Written:
			err = replaceFile(file.File, file.text)
		}
		if err != nil {
			return document.FileError(file.File, err)
		}
		done(file)
	}
	return nil
}

// replaceFile leaves no half-written file, which would pass for an edited one.
func replaceFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	scratch := filepath.Join(filepath.Dir(path), fmt.Sprintf(".export-%d", os.Getpid()))
	err := os.WriteFile(scratch, text, 0o666)
	if err == nil {
		err = os.Rename(scratch, path)
	}
	if err != nil {
		_ = os.Remove(scratch)
	}
	return err
}
