<?php

declare(strict_types=1);

require __DIR__ . '/Fixtures.php';
require __DIR__ . '/Fpm.php';
require __DIR__ . '/TestCase.php';
