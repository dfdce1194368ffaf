package wire

import (
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

func sendFrame(f raster.Frame) *protocol.Frame {
	return &protocol.Frame{
		X: int32(f.X), Y: int32(f.Y), Z: int32(f.Z), Width: int32(f.Width), Height: int32(f.Height), Depth: int32(f.Depth),
		ImageWidth: int32(f.ImageWidth), ImageHeight: int32(f.ImageHeight), ImageDepth: int32(f.ImageDepth),
		Spacing: SendSpacing(f.Spacing),
	}
}

func receiveFrame(f *protocol.Frame) raster.Frame {
	return raster.Frame{
		X: int(f.GetX()), Y: int(f.GetY()), Z: int(f.GetZ()), Width: int(f.GetWidth()), Height: int(f.GetHeight()), Depth: int(f.GetDepth()),
		ImageWidth: int(f.GetImageWidth()), ImageHeight: int(f.GetImageHeight()), ImageDepth: int(f.GetImageDepth()),
		Spacing: ReceiveSpacing(f.GetSpacing()),
	}
}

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
	return new(Codec).receiveFields(fields, raster.Frame{})
}
