package view

import (
	"cmp"
	"context"
	"io"

	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Logs writes a list of TaskExecLog, unless there is none.
func (v *Reader) Logs(ctx context.Context, out Reply, taskID string) error {
	const lineBytes = 128
	count, bytes, err := v.store.LogSize(ctx, taskID)
	if err != nil || count == 0 {
		return err
	}
	release, err := out.ReserveRows(count*lineBytes + bytes)
	if err != nil {
		return err
	}
	defer release()
	lines, err := v.store.Logs(ctx, taskID)
	if err == nil {
		_, err = io.WriteString(out, "[")
	}
	list := &List{Reply: out}
	for i := 0; i < len(lines) && err == nil; i++ {
		line, flaw := wire.Encode(model.TaskExecLog{Log: lines[i].Text, TaskID: taskID, CreatedTime: lines[i].Time})
		err = cmp.Or(flaw, list.Add(line))
	}
	if err == nil {
		_, err = io.WriteString(out, "]")
	}
	return err
}
