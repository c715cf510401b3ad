package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../..")
	// generated names the folders that builds and installs fill.
	generated = []string{"node_modules", "target", "dist"}

	fence       = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	testName    = regexp.MustCompile("`(Test[A-Z]\\w+)`")
	testFunc    = regexp.MustCompile(`(?m)^func (Test\w+)\(`)
	// sourcePath matches a word of code that starts with one of the repository's folders.
	sourcePath = regexp.MustCompile("[` @](?:\\./)?((?:\\.ci|attaccatest|bench|client|cmd|console|deploy|docs|e2e|examples|internal|model|server|shard|worker)/[\\w./*-]*)")
)

func TestLinksResolve(t *testing.T) {
	pages := read(t, ".md")
	for name, text := range pages {
		for _, target := range links(text) {
			file, anchor, anchored := strings.Cut(target, "#")
			if file == "" {
				file = path.Base(name)
			}
			file = path.Join(path.Dir(name), file)
			if _, err := fs.Stat(repository, file); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchored && !slices.Contains(anchors(pages[file]), anchor) {
				t.Errorf("%s links to %s, but that page has no such heading", name, target)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	pages := read(t, ".md")
	listed := links(pages["README.md"])
	for name := range pages {
		if strings.HasPrefix(name, "docs/") && !slices.Contains(listed, name) {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func TestNamedTestsExist(t *testing.T) {
	var tests []string
	for _, source := range read(t, "_test.go") {
		tests = append(tests, captures(testFunc, source)...)
	}
	for name, text := range read(t, ".md") {
		for _, test := range captures(testName, text) {
			if !slices.Contains(tests, test) {
				t.Errorf("%s names %s, which does not exist", name, test)
			}
		}
	}
}

func TestNamedPathsExist(t *testing.T) {
	for name, text := range read(t, ".md") {
		code := append(fence.FindAllString(text, -1), codeSpan.FindAllString(fence.ReplaceAllString(text, ""), -1)...)
		for _, named := range captures(sourcePath, strings.Join(code, "\n")) {
			pattern := path.Clean(strings.TrimSuffix(named, "..."))
			if found, _ := fs.Glob(repository, pattern); len(found) == 0 {
				t.Errorf("%s names %s, which does not exist", name, named)
			}
		}
	}
}

// read returns the text of the repository's files that end in suffix, by path.
func read(t *testing.T, suffix string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(generated, entry.Name())):
			return fs.SkipDir
		case strings.HasSuffix(name, suffix):
			text, err := fs.ReadFile(repository, name)
			files[name] = string(text)
			return err
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files that end in %s: %v", len(files), suffix, err)
	}
	return files
}

// links returns the targets of a page's relative links.
func links(page string) []string {
	prose := codeSpan.ReplaceAllString(fence.ReplaceAllString(page, ""), "")
	return slices.DeleteFunc(captures(link, prose), func(target string) bool { return strings.Contains(target, "://") })
}

// anchors returns a page's headings as GitHub spells them in a link.
func anchors(page string) []string {
	titles := captures(heading, fence.ReplaceAllString(page, ""))
	for i, title := range titles {
		titles[i] = strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	}
	return titles
}

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
