//go:build !gopherlua_reference

package main

const side = "candidate"
