from benchmark_site.cli import main

main()
