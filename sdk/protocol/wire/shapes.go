package wire

import (
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// SendSpacing encodes a spacing. One that is not known has no message.
func SendSpacing(s raster.Spacing) *protocol.Spacing {
	if s == (raster.Spacing{}) {
		return nil
	}
	return &protocol.Spacing{X: s.X, Y: s.Y, Z: s.Z, Unit: s.Unit}
}

// ReceiveSpacing decodes a spacing.
func ReceiveSpacing(s *protocol.Spacing) raster.Spacing {
	return raster.Spacing{X: s.GetX(), Y: s.GetY(), Z: s.GetZ(), Unit: s.GetUnit()}
}

// SendShapes encodes the cells and channels of fields, without their data.
func SendShapes(fields []raster.Field) []*protocol.Field {
	return each(fields, func(f raster.Field) *protocol.Field {
		return &protocol.Field{Cell: int32(f.Cell), CellDepth: int32(f.CellDepth), Channels: int32(f.Channels)}
	})
}

// ReceiveShapes decodes fields that have cells and channels, but no frame and no data.
func ReceiveShapes(fields []*protocol.Field) []raster.Field {
	return each(fields, func(f *protocol.Field) raster.Field {
		return raster.Field{Lattice: raster.Lattice{Cell: int(f.GetCell()), CellDepth: int(f.GetCellDepth())}, Channels: int(f.GetChannels())}
	})
}
