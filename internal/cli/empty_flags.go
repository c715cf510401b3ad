package cli

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// AfterApply refuses a flag with the tag nonempty that is typed without a value, as by a script's unset variable.
// To take such a flag for absent would widen a key or a deletion, or turn a command on something else.
func (*commands) AfterApply(ctx *kong.Context) error {
	for _, flag := range ctx.Flags() {
		if flag.Tag.Has("nonempty") && typed(ctx, flag.Name) && flag.Target.Len() == 0 {
			return fmt.Errorf("--%s is empty: give it a value, or leave it out", flag.Name)
		}
	}
	return nil
}
