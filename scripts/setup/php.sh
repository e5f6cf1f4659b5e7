# PHP, Xdebug and PHPUnit, from Debian.
need_packages php-cli php-xdebug phpunit
