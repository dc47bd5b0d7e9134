// Package answer works out what each program in workloads/lua/programs returns for a seed.
// It shares no code with the worker, so that a mistake there cannot pass its own check.
package answer

import (
	"encoding/json"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

type vector struct{ x, y, z float64 }

// plus returns v + scale × w.
func (v vector) plus(scale float64, w vector) vector {
	return vector{v.x + scale*w.x, v.y + scale*w.y, v.z + scale*w.z}
}

func (v vector) square() float64 { return v.x*v.x + v.y*v.y + v.z*v.z }

// NBody is 1000 times the system's moment of inertia after its last step.
func NBody(seed float64) (inertia float64) {
	const steps, dt = 6, 1.0 / 8
	type body struct {
		mass         float64
		place, speed vector
	}
	bodies := []*body{{mass: 40 + seed}}
	for k := 1.0; k <= 4; k++ {
		bodies = append(bodies, &body{k / 4, vector{3 * k, 5 - 2*k, math.Mod(k, 2)}, vector{k/2 - 1, 4 - k/2, k / 8}})
	}
	for range steps {
		for i, a := range bodies {
			for _, b := range bodies[:i] {
				way := b.place.plus(-1, a.place)
				pull := dt * math.Pow(way.square(), -1.5)
				a.speed, b.speed = a.speed.plus(pull*b.mass, way), b.speed.plus(-pull*a.mass, way)
			}
		}
		for _, b := range bodies {
			b.place = b.place.plus(dt, b.speed)
		}
	}
	for _, b := range bodies {
		inertia += b.mass * b.place.square()
	}
	return 1000 * inertia
}

// BinaryTrees is the weight of all the trees.
func BinaryTrees(seed float64) float64 {
	total := weight(seed, 5)
	for depth := 2; depth <= 4; depth++ {
		for k := range 32 >> depth {
			total += weight(seed+float64(k+1), depth)
		}
	}
	return total
}

func weight(item float64, depth int) float64 {
	if depth == 0 {
		return item
	}
	return item + 2*weight(2*item, depth-1) + weight(2*item+1, depth-1)
}

// Permutations is the shortest trip's length, plus 1000 times the sum of each trip's rank × length.
func Permutations(seed float64) float64 {
	const depot = 6
	var lengths []float64
	var travel func(trip []float64, length float64)
	travel = func(trip []float64, length float64) {
		from := trip[len(trip)-1]
		for to := 1.0; to <= depot; to++ {
			further := length + math.Mod(from*from*7+to*(from+seed+3), 23) + 1
			if !slices.Contains(trip, to) {
				travel(append(trip, to), further)
			} else if to == depot && len(trip) == depot {
				lengths = append(lengths, further)
			}
		}
	}
	travel([]float64{depot}, 0)
	result := slices.Min(lengths)
	for i, length := range lengths {
		result += 1000 * float64(i+1) * length
	}
	return result
}

// Scheduler is the final clock, plus 1000 times the hash of the readings.
func Scheduler(seed float64) float64 {
	due := make([]float64, 7) // Task 0 is the logger.
	var readings []float64
	clock, drained := 0.0, 0
	for range 48 {
		id := slices.Index(due, slices.Min(due))
		clock = max(clock, due[id])
		ticks, period := 1+id%3, 4*float64(id)+seed
		if id == 0 {
			ticks, period, drained = 1+len(readings)-drained, 20, len(readings)
		} else {
			readings = append(readings, float64(id)*clock)
		}
		clock += float64(ticks)
		due[id] = clock + period
	}
	hash := seed
	for _, reading := range readings {
		hash = math.Mod(hash*31+reading, 1_000_003)
	}
	return clock + 1000*hash
}

// JSON is the order with its total, with sorted keys and no spaces.
func JSON(seed int) string {
	type object map[string]any
	text, _ := json.Marshal(object{ // These types cannot fail.
		"id": seed, "paid": true, "coupon": nil, "note": "say \"hi\"\n", "total": float64(4*seed)*0.25 + 12*1.5,
		"lines": []object{
			{"sku": "bolt", "count": 4 * seed, "price": 0.25}, {"sku": "nut", "count": 12, "price": 1.5},
		},
		"ship": object{"to": "Zoë", "express": false, "at": []float64{-33.5, 151}},
	})
	return string(text)
}

// Templates is the rendered page.
func Templates(seed int) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<h1>%s for %s</h1><ul>", strings.ToUpper("Offers"), html.EscapeString("Ada & Co"))
	for k := 1; k <= 4; k++ {
		fmt.Fprintf(&page, "<li>%s: €%.2f", html.EscapeString(fmt.Sprintf("Bolt <M%d>", k)), float64(4*seed+k)/4)
		if (seed+k)%3 == 0 {
			page.WriteString(" <b>sale</b>")
		}
		page.WriteString("</li>")
	}
	fmt.Fprintf(&page, "</ul><p>Page %d</p>", seed)
	return page.String()
}
