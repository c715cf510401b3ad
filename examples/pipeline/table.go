package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/attacca-engine/attacca/worker"
)

// reading is a row of a table, which is a CSV file.
type reading struct {
	millis int64
	value  float64
}

// rows is a table that is being written.
type rows struct {
	to    io.Writer
	bytes int64
	line  []byte
}

func (r *rows) add(row reading) error {
	r.line = append(strconv.AppendInt(r.line[:0], row.millis, 10), ',')
	r.line = append(strconv.AppendFloat(r.line, row.value, 'f', -1, 64), '\n')
	r.bytes += int64(len(r.line))
	_, err := r.to.Write(r.line)
	return err
}

func writeTable(ctx context.Context, name string, fill func(*rows) error) (table, error) {
	handle, err := worker.WriteFile(ctx, name, "text/csv", func(to io.Writer) error { return fill(&rows{to: to}) })
	return table{handle}, err
}

func readTable(ctx context.Context, from table, each func(reading) error) error {
	file, err := worker.OpenFile(ctx, from.Table)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReaderSize(file, 64<<10); ; {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		first, second, _ := bytes.Cut(line[:len(line)-1], []byte(","))
		millis, badTime := strconv.ParseInt(string(first), 10, 64)
		value, badValue := strconv.ParseFloat(string(second), 64)
		if err := errors.Join(badTime, badValue); err != nil {
			return worker.Terminal(err)
		}
		if err := each(reading{millis, value}); err != nil {
			return err
		}
	}
}

// rewrite writes a table while it reads another. Change returns a row's new value, and whether to keep the row.
func rewrite(ctx context.Context, from table, name string, change func(float64) (float64, bool)) (table, error) {
	return writeTable(ctx, name, func(out *rows) error {
		return readTable(ctx, from, func(row reading) error {
			if value, keep := change(row.value); keep {
				return out.add(reading{row.millis, value})
			}
			return nil
		})
	})
}
