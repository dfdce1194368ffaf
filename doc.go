// Package potts learns to label every pixel of an image from examples, on a CPU.
//
// [Start] an [Engine], [Engine.Train] or [Engine.Open] a [Model], and call
// [Model.Predict]. [Engine.Solve] finds the labelling of least energy. The potts
// command does all its work through this package, so both give the same labels.
//
// The stages run in the potts-plugin-* programs. Install them with
// `go install ./cmd/...` in a clone. They are found beside the running program,
// in [Options].Plugins, in the folders of POTTS_PLUGIN_PATH, or else on the PATH.
//
// Engines, models and images are safe for concurrent use. All calls on one engine
// share its threads and its memory. To write a plugin, start at package sdk.
package potts
