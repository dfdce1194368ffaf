// Package sdk is what a potts plugin is written with.
//
// A plugin is a program named potts-plugin-* whose main function calls [Serve]
// with its stages. A stage is a struct, and one method that its kind decides:
//
//	kind        made by                                      method
//	features    [Features]                                   Extract
//	classifier  [Classifier]                                 Classify
//	graph       [Graph]                                      Build
//	potential   [Potential], [NodePotential], [EdgePotential]  Term, Cost, Weight
//	solver      [Solver]                                     Solve
//
// The values that they pass are in packages raster and energy. Inputs are
// shared with other stages, so never write to them or keep them after a call.
// Calls run concurrently, so only Fit and Prepare may change the struct.
//
// # Fields of the struct
//
// Each exported field is declared once, and yields its default, its checks and
// its documentation (the doc tag). Pipelines spell MaxDepth as max_depth.
//
// An option is a bool, int, float64, string, [File] or [Folder], or a slice of
// one, with any of the tags default, min, max, choices and required. An [Auto] is
// an option that Fit derives from the data unless a user sets it. Where zero is no
// valid value, a plain field with default:"auto" does too: it stays zero until it is set.
//
//	Windows []int `default:"16,32" min:"1" doc:"sides of the windows, in pixels"`
//
// A parameter is a float64, or a []float64 that Fit allocates, with a learn tag.
// The host owns its value, and learners change it. The tag may hold init, min
// and max; prior, if a learner's prior should pull it toward zero; and log, if it is a scale.
//
//	Strength float64 `learn:"init=1,min=0" doc:"cost of a label change"`
//
// State is whatever else Fit finds. It is saved in the model as CBOR, so it must
// be made of exported fields.
//
//	Centres []float32 `state:""`
//
// # Optional methods
//
// A stage may also be a [Fitter], a [Preparer], a [Describer], a [Selector], a
// [FieldBackward], a [TermBackward] or a [SolverBackward].
//
// # Getting started
//
// `potts plugin new NAME --kind KIND` writes a working plugin to start from.
// Package sdktest checks a stage against the contract, and runs it in a test.
package sdk
