$(phplibdir)/samebits.so: samebits-engine
	cp engine/php/samebits.so $@

.PHONY: samebits-engine
samebits-engine:
	+$(CMAKE) --build engine --target samebits_php
