package definition

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// manyDeletions is how many of a kind may go without a second thought.
const manyDeletions = 5

// Doubt says why the paths look like the wrong ones to prune by, or returns nil.
func (p *Plan) Doubt(paths []string, prefix string) error {
	deleted, kept := map[*Kind]int{}, map[*Kind]int{}
	for _, change := range p.Changes {
		if change.Action == Deleted {
			deleted[change.Kind]++
		} else if change.Action != Kept && strings.HasPrefix(change.Name, prefix) && len(p.versionsOf(change.Definition)) > 0 {
			kept[change.Kind]++
		}
	}
	if len(deleted) > 0 && len(kept) == 0 {
		return errors.New("the files have none of the definitions that the server has")
	}
	for _, kind := range Kinds {
		if deleted[kind] > max(kept[kind], manyDeletions) {
			return fmt.Errorf("the files lack most of the server's %ss", kind.Noun)
		}
		if sibling := folderLeftOut(paths, kind); deleted[kind] > 0 && sibling != "" {
			return fmt.Errorf("the folder %s is left out", sibling)
		}
	}
	return nil
}

// folderLeftOut returns a kind's folder in an export of which the paths name only other parts.
func folderLeftOut(paths []string, kind *Kind) string {
	var whole []string
	for _, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil {
			whole = append(whole, absolute)
		}
	}
	for _, path := range whole {
		sibling := filepath.Join(filepath.Dir(path), kind.folder)
		isPart := slices.ContainsFunc(Kinds, func(k *Kind) bool { return k.folder == filepath.Base(path) })
		if files, _ := os.ReadDir(sibling); isPart && len(files) > 0 && !slices.Contains(whole, sibling) {
			return sibling
		}
	}
	return ""
}
