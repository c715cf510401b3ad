package definition

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Load reads the definitions in files and folders; "-" is stdin. It goes on past
// a fault, and returns what it could read along with every fault, joined.
func Load(paths []string, stdin io.Reader) ([]*Definition, error) {
	contents, err := LoadAll(paths, stdin)
	if len(contents.Definitions) == 0 && err == nil {
		err = errors.Join(NoneIn(paths))
	}
	return contents.Definitions, err
}

// NoneIn is the error for paths that are empty, or have only files such as skills.
func NoneIn(paths []string) error {
	return fmt.Errorf("%s: there is no definition in it", strings.Join(paths, ", "))
}

// Contents are what some files have. Tests are unread.
type Contents struct {
	Definitions []*Definition
	Tests       []*document.Document
}

// LoadAll is Load, but may find no definition.
func LoadAll(paths []string, stdin io.Reader) (contents Contents, _ error) {
	files, faults := FindFiles(paths)
	items, unreadable := inParallel(files, func(file string) ([]*document.Document, error) { return readItems(file, stdin) })
	for _, item := range items {
		if IsTest(item) {
			contents.Tests = append(contents.Tests, item)
		}
	}
	definitions, malformed := fromDocuments(items)
	definitions, conflicts := dropRepeats(definitions)
	contents.Definitions = definitions
	return contents, errors.Join(slices.Concat(faults, unreadable, malformed, conflicts)...)
}

func readItems(file string, stdin io.Reader) (items []*document.Document, err error) {
	documents, err := document.Read(file, stdin)
	if err == nil && len(documents) == 0 {
		err = NoneIn([]string{file})
	}
	for _, whole := range documents {
		items = append(items, whole.Items()...)
	}
	return items, err
}

func fromDocuments(items []*document.Document) ([]*Definition, []error) {
	return inParallel(items, func(item *document.Document) ([]*Definition, error) {
		if isCompanion(item) {
			return nil, nil
		}
		d, err := fromDocument(item)
		if err != nil {
			return nil, err
		}
		return []*Definition{d}, nil
	})
}

// inParallel returns the results and the errors in the order of the items.
func inParallel[T, R any](items []T, work func(T) ([]R, error)) ([]R, []error) {
	results, faults := make([][]R, len(items)), make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			results[i], faults[i] = work(item)
			return nil
		})
	}
	_ = group.Wait()
	return slices.Concat(results...), slices.DeleteFunc(faults, func(err error) bool { return err == nil })
}

// dropRepeats keeps the first of equal definitions. Unequal ones of one name would replace each other at every apply.
func dropRepeats(definitions []*Definition) (unique []*Definition, conflicts []error) {
	seen := map[string]*Definition{}
	for _, d := range definitions {
		switch first := seen[d.key()]; {
		case first == nil || d.Name == "":
			seen[d.key()] = d
			unique = append(unique, d)
		case !d.equal(first):
			conflicts = append(conflicts, d.Source.Errorf("", "%s is defined differently at %s:%d", d, first.Source.File, first.Source.Locate("").Line))
		}
	}
	return unique, conflicts
}

// FindFiles returns the paths that are no folders, and the JSON and YAML files in those that are.
func FindFiles(paths []string) (files []string, faults []error) {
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

var errNoFiles = errors.New("there is no .json, .yaml or .yml file in it")

// filesIn returns the JSON and YAML files at any depth, but for hidden ones.
func filesIn(folder string) ([]string, error) {
	files, err := walk(folder, map[string]bool{})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: %w", folder, errNoFiles)
	}
	return files, err
}

// walk follows links to folders, or a prune would delete what is behind them. It enters each folder once.
func walk(folder string, entered map[string]bool) (files []string, err error) {
	resolved, err := filepath.Abs(folder)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return nil, document.FileError(folder, err)
	}
	if entered[resolved] {
		return nil, nil
	}
	entered[resolved] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, document.FileError(folder, err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			inner, err := walk(path, entered)
			if files = append(files, inner...); err != nil {
				return files, err
			}
		} else if document.HasKnownExtension(path) {
			files = append(files, path)
		}
	}
	return files, nil
}

func fromDocument(source *document.Document) (*Definition, error) {
	object, ok := source.Value.(*jsonv.Object)
	if !ok {
		return nil, source.Errorf("", "expected a definition, which is an object, or a list of them")
	}
	if hasAny(object, "$schema") { // it is for editors
		object = object.Clone()
		object.Delete("$schema")
		source.Value = object
	}
	kind := kindOf(object)
	if kind == nil {
		return nil, source.Errorf("", "%s", describeStranger(object))
	}
	if err := source.Decode(kind.empty()); err != nil { // a file is held to what the server asks of a request
		return nil, err
	}
	d, err := kind.Decode(jsonv.Encode(object))
	if err != nil {
		return nil, source.Errorf("", "%w", err)
	}
	d.Source = source
	return d, nil
}
