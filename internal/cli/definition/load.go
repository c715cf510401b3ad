package definition

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// Load reads the definitions in files and folders; "-" is stdin. It goes on past
// a fault, and returns what it could read along with every fault, joined.
func Load(paths []string, stdin io.Reader) ([]*Definition, error) {
	files, faults := findFiles(paths)
	var definitions []*Definition
	for _, file := range files {
		documents, err := document.Read(file, stdin)
		if err != nil {
			faults = append(faults, err)
		} else if len(documents) == 0 {
			faults = append(faults, fmt.Errorf("%s: there is no definition in it", file))
		}
		for _, whole := range documents {
			for _, item := range whole.Items() {
				if d, err := fromDocument(item); err != nil {
					faults = append(faults, err)
				} else {
					definitions = append(definitions, d)
				}
			}
		}
	}
	definitions, conflicts := dropRepeats(definitions)
	return definitions, errors.Join(append(faults, conflicts...)...)
}

// dropRepeats keeps the first of equal definitions. Unequal ones of one name would replace each other at every apply.
func dropRepeats(definitions []*Definition) (unique []*Definition, conflicts []error) {
	seen := map[string]*Definition{}
	for _, d := range definitions {
		switch first := seen[d.String()]; {
		case first == nil || d.Name == "":
			seen[d.String()] = d
			unique = append(unique, d)
		case !d.equal(first):
			conflicts = append(conflicts, d.Source.Errorf("", "%s is defined differently at %s:%d", d, first.Source.File, first.Source.Locate("").Line))
		}
	}
	return unique, conflicts
}

func findFiles(paths []string) (files []string, faults []error) {
	seen := map[string]bool{}
	for _, path := range paths {
		found := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
			if found, err = filesIn(path); err != nil {
				faults = append(faults, err)
			}
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !seen[clean] {
				seen[clean] = true
				files = append(files, file)
			}
		}
	}
	return files, faults
}

// filesIn returns the JSON and YAML files at any depth, but for hidden ones.
func filesIn(folder string) ([]string, error) {
	var files []string
	root := folder + string(filepath.Separator) // so that a link to a folder is entered
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return document.FileError(path, err)
		}
		hidden := path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && document.HasKnownExtension(path) {
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: there is no .json, .yaml or .yml file in it", folder)
	}
	return files, err
}

func fromDocument(source *document.Document) (*Definition, error) {
	object, ok := source.Value.(*jsonv.Object)
	if !ok {
		return nil, source.Errorf("", "expected a definition, which is an object, or a list of them")
	}
	for _, kind := range Kinds {
		if !kind.matches(object) {
			continue
		}
		data, err := source.JSON()
		if err != nil {
			return nil, err
		}
		d, err := kind.Decode(data)
		if err == nil {
			err = wire.Decode(data, kind.empty()) // a file is held to what the server asks of a request
		}
		if err != nil {
			path, _, _ := strings.Cut(err.Error(), ": ") // package wire leads with the path
			return nil, source.Errorf(path, "%w", err)
		}
		d.Source = source
		return d, nil
	}
	return nil, source.Errorf("", "%s", describeStranger(object))
}
