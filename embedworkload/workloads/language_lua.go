package workloads

import "math"

// These are the workloads of the language suite that are all Lua. Each program is in workloads/lua/language.
func init() {
	builtIn["lang_math_round"] = calling(linear(16, 32))
	builtIn["lang_math_trig"] = calling(number(func(x float64) float64 { return 16*math.Sqrt2*math.Sin(x/8+math.Pi/4) + 2*x }))
	builtIn["lang_math_arcs"] = calling(number(func(x float64) float64 { return 8*math.Pi + 16*math.Atan(x/10) }))
	builtIn["lang_math_hyperbolic"] = calling(number(func(x float64) float64 { return 16 * (math.Exp(x/4) + math.Exp(math.Tanh(x/4))) }))
	builtIn["lang_math_powers"] = calling(number(func(x float64) float64 { return math.Log(x+2) * (8 + 48/math.Ln10) }))
	builtIn["lang_math_parts"] = calling(linear(0, 16))
	builtIn["lang_math_angles"] = calling(linear(0, 16))
	builtIn["lang_math_extremes"] = calling(linear(136, 16))
	builtIn["lang_math_random"] = calling(linear(128, 1))

	builtIn["lang_string_bytes"] = calling(linear(880, 16))
	builtIn["lang_string_case"] = calling(text("%[1]drehpog%[1]drehpog"))
	builtIn["lang_string_find"] = calling(linear(233, 16))
	builtIn["lang_string_match"] = calling(linear(48, 16))
	builtIn["lang_string_classes"] = calling(text("(a(b)c)18so%d"))
	builtIn["lang_string_gsub"] = calling(text("<x>yy<x>yy%d"))
	builtIn["lang_string_captures"] = calling(text("11-%dabcdefgh"))
	builtIn["lang_string_format"] = calling(text(`%5d ab   1.50 ff 0.25 A "q" end%%`))

	builtIn["lang_base_checks"] = calling(linear(0, 16))
	builtIn["lang_base_raw"] = calling(linear(0, 16))
	builtIn["lang_base_varargs"] = calling(linear(96, 16))
	builtIn["lang_base_convert"] = calling(linear(4136, 16))
	builtIn["lang_base_names"] = calling(linear(0, 16)).needing(globals("newproxy", "channel"))
	builtIn["lang_base_metatables"] = calling(linear(0, 16)).needing(globals("newproxy"))
	builtIn["lang_base_environments"] = calling(linear(48, 16)).needing(globals("setfenv"))
	builtIn["lang_base_pcall"] = calling(linear(0, 16))
	builtIn["lang_base_errors"] = calling(linear(1, 1))
	builtIn["lang_base_load"] = calling(linear(2, 1)).needing(globals("load", "loadstring"))
	builtIn["lang_base_iterate"] = calling(linear(32, 32))
	builtIn["lang_base_require"] = calling(linear(8, 1)).needing(globals("require", "module", "setfenv"))
	builtIn["lang_base_files"] = printing(linear(0, 1)).needing(globals("dofile", "loadfile", "require", "print"))
	builtIn["lang_base_locals"] = calling(linear(0, 16)).needing(globals("debug"))
	builtIn["lang_base_frames"] = calling(linear(48, 16)).needing(globals("debug"))

	builtIn["lang_table_queue"] = calling(linear(136, 16))
	builtIn["lang_table_sizes"] = calling(linear(96, 16))
	builtIn["lang_table_sort"] = calling(text("apple date fig kiwi%d"))

	builtIn["lang_coroutine_switch"] = calling(linear(136, 16))
	builtIn["lang_coroutine_status"] = calling(linear(0, 16))
	builtIn["lang_coroutine_abandoned"] = calling(linear(2, 2))
	builtIn["lang_channel_messages"] = calling(linear(0, 16)).needing(globals("channel"))
	builtIn["lang_channel_select"] = calling(linear(1, 1)).needing(globals("channel"))
	builtIn["lang_channel_lifetime"] = calling(linear(0, 16)).needing(globals("channel"))

	builtIn["lang_op_arithmetic"] = calling(number(func(x float64) float64 { return 68*(x-1) + 32 + 16*math.Exp2(x) }))
	builtIn["lang_op_compare"] = calling(linear(136, 16))
	builtIn["lang_op_tables"] = calling(linear(216, 16))
	builtIn["lang_op_globals"] = calling(linear(136, 16))
	builtIn["lang_op_closures"] = calling(linear(136, 16))
	builtIn["lang_op_loops"] = calling(linear(0, 32))
	builtIn["lang_op_goto"] = calling(linear(72, 8)).needing(gotoStatement)
	builtIn["lang_op_concat"] = calling(linear(80, 1))
	builtIn["lang_meta_index"] = calling(linear(136, 16))
	builtIn["lang_meta_arithmetic"] = calling(linear(168, 16))
	builtIn["lang_meta_compare"] = calling(linear(48, 16))
}
