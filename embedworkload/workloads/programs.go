package workloads

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// These are the whole programs of the server suite. Each is in workloads/lua/programs, which says what it computes.
func init() {
	builtIn["program_nbody"] = calling(number(orbitInertia))
	builtIn["program_binary_trees"] = calling(number(treeWeights))
	builtIn["program_permutations"] = calling(roundTrips)
	builtIn["program_scheduler"] = calling(scheduleLog)
	builtIn["program_json"] = calling(encodedOrder)
	builtIn["program_templates"] = calling(renderedPage)
}

func orbitInertia(seed float64) (inertia float64) {
	const steps, dt = 6, 0.125
	mass := []float64{40 + seed, 0.25, 0.5, 0.75, 1}
	place := [][3]float64{{}, {3, 3, 1}, {6, 1, 0}, {9, -1, 1}, {12, -3, 0}}
	speed := [][3]float64{{}, {-0.5, 3.5, 0.125}, {0, 3, 0.25}, {0.5, 2.5, 0.375}, {1, 2, 0.5}}
	for range steps {
		before := slices.Clone(place)
		for i, a := range before {
			for axis := range 3 {
				for j, b := range before {
					if j != i {
						distance := math.Hypot(math.Hypot(b[0]-a[0], b[1]-a[1]), b[2]-a[2])
						speed[i][axis] += dt * mass[j] * (b[axis] - a[axis]) / (distance * distance * distance)
					}
				}
				place[i][axis] += dt * speed[i][axis]
			}
		}
	}
	for i, p := range place {
		inertia += 1000 * mass[i] * (p[0]*p[0] + p[1]*p[1] + p[2]*p[2])
	}
	return inertia
}

// treeWeights uses that the weight of a tree is linear in the item at its root.
func treeWeights(seed float64) (total float64) {
	slope, base := 1.0, 0.0
	for _, trees := range []float64{0, 8, 4, 2, 0} { // The short-lived trees of depths 1 to 5.
		slope, base = 6*slope+1, 3*base+slope
		total += trees * (slope*(seed+(trees+1)/2) + base)
	}
	return total + slope*seed + base
}

// roundTrips decodes each order from its rank, in the factorial number system.
func roundTrips(seed int) checksum {
	const depot = 6
	road := func(from, to int) int { return (7*from*from+to*(from+seed+3))%23 + 1 }
	shortest, total := math.MaxInt, 0
	for rank := range 120 {
		left, at, length := []int{1, 2, 3, 4, 5}, depot, 0
		for _, orders := range []int{24, 6, 2, 1, 1} {
			k := rank / orders % len(left)
			length, at = length+road(at, left[k]), left[k]
			left = slices.Delete(left, k, k+1)
		}
		length += road(at, depot)
		shortest, total = min(shortest, length), total+(rank+1)*length
	}
	return blank.integer(1000*total + shortest)
}

// scheduleLog logs each reading at once, since the logger keeps their order and drains them all in the end.
func scheduleLog(seed int) checksum {
	const logger = 0
	var due [7]int
	ids, clock, log, unread := []int{logger, 1, 2, 3, 4, 5, 6}, 0, seed, 0
	for range 48 {
		id := slices.MinFunc(ids, func(a, b int) int { return cmp.Compare(due[a], due[b]) })
		clock = max(clock, due[id])
		if id == logger {
			clock, unread = clock+1+unread, 0
			due[id] = clock + 20
			continue
		}
		log, unread = (31*log+id*clock)%1_000_003, unread+1
		clock += id%3 + 1
		due[id] = clock + 4*id + seed
	}
	return blank.integer(1000*log + clock)
}

func encodedOrder(seed int) checksum {
	return blank.text(fmt.Sprintf(`{"coupon":null,"id":%d,`+
		`"lines":[{"count":%d,"price":0.25,"sku":"bolt"},{"count":12,"price":1.5,"sku":"nut"}],`+
		`"note":"say \"hi\"\n","paid":true,"ship":{"at":[-33.5,151],"express":false,"to":"Zoë"},"total":%d}`,
		seed, 4*seed, seed+18))
}

func renderedPage(seed int) checksum {
	items := ""
	for k := 1; k <= 4; k++ {
		badge := [3]string{" <b>sale</b>"}[(seed+k)%3]
		items += fmt.Sprintf("<li>Bolt &lt;M%d&gt;: €%d.%02d%s</li>", k, seed+k/4, k%4*25, badge)
	}
	return blank.text(fmt.Sprintf("<h1>OFFERS for Ada &amp; Co</h1><ul>%s</ul><p>Page %d</p>", items, seed))
}
