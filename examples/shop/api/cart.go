package shop

// Total is the sum of the prices, in cents.
func Total(prices []int) (total int) {
	for _, price := range prices {
		total += price
	}
	return total
}
