#!/usr/bin/env node
void require('./bundle.js').main(process.argv.slice(2));
