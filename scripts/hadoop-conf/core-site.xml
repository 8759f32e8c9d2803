<?xml version="1.0"?>
<!-- `hadoop fs` insists on this file. The defaults mean local mode. -->
<configuration/>
