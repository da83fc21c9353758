package main

func Example() {
	main()
	// Output:
	// start train-0 on n1
	// start train-1 on n1
	// job "train" is running
}
