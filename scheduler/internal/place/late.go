package place

import "github.com/berth/berth/internal/store"

func (p *Placer) wary(*store.Job) bool                 { return false }
func (p *Placer) lateness(*Ask, *store.Node) int       { return 0 }
func (p *Placer) lastResorts(*store.Job) []*store.Node { return nil }
