package server

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/view"
)

// parked lists what keeps failing. The default namespace answers for all, but for one whose store is away, of which health tells.
func (n *space) parked(ctx context.Context) ([]view.Parked, error) {
	all, err := n.view.Parked(ctx)
	if err != nil || !n.isDefault() {
		return all, err
	}
	for _, record := range n.node.directory.All() {
		if record.Name == n.name {
			continue
		}
		var own []view.Parked
		other, err := n.node.spaces.find(ctx, record.Name)
		if err == nil {
			own, err = other.view.Parked(ctx)
		}
		if err != nil && !errors.Is(err, fault.ErrUnavailable) && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		for _, one := range own {
			one.Namespace = record.Name
			all = append(all, one)
		}
	}
	return all, nil
}
