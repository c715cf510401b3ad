package store

import (
	"context"
	"log/slog"
)

type loggerKey struct{}

// WithLogger says where a store that is opened under a context reports on its migration.
func WithLogger(ctx context.Context, logger *slog.Logger) context.Context {
	return context.WithValue(ctx, loggerKey{}, logger)
}

// LoggerIn returns the logger of WithLogger, or else the default one.
func LoggerIn(ctx context.Context) *slog.Logger {
	if logger, given := ctx.Value(loggerKey{}).(*slog.Logger); given {
		return logger
	}
	return slog.Default()
}
