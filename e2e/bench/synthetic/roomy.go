package synthetic

// roomy is a plan that is safe as it stands, so that questions have something to search for: a week
// of services on daily curves, on hosts that are about half sold and can be bought.
func roomy(f *folder) {
	f.text("settings.csv", "name,value\nhorizon,7d\n")
	f.text("pools.csv", "name,cpu_ratio,memory_ratio\ndefault,1.5,1.1\n")
	f.file("hosts.csv", func(put printer) {
		put("name,count,zone,cpu_millicore,memory_mib,price,cost_per_hour\n")
		for zone := range 4 {
			put("small-%d,%d,z%[1]d,64000,262144,9000,1\nlarge-%[1]d,%[2]d,z%[1]d,128000,524288,17000,1.9\n", zone, f.hosts/8)
		}
	})
	var loads []rhythm
	f.file("workloads.csv", func(put printer) {
		put("name,product,env,replicas,cpu_millicore,memory_mib,cpu_usage,memory_usage,curve\n")
		for n := range f.hosts / 2 {
			cores := oneOf(f, 1, 2, 4, 4, 8)
			put("svc%d,p%d,prod,%d,%d,%d,%d%%,%d%%,c%[1]d\n", n, n%products, oneOf(f, 5, 10, 20, 80), 1000*cores, 3072*cores, f.between(20, 70), f.between(50, 90))
			loads = append(loads, f.rhythm())
		}
	})
	colocation{}.writeCurves(f, loads)
}
