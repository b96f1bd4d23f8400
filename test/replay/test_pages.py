"""The pages of replay and review, in Chromium."""

import os
import re
import shutil

import pytest
from bags import RADIUS, crash
from sites import eventful, site_bag, site_map

from navrisk_monitor.cli.main import main

NAME = '<img src=x onerror=alert(1)><!--<script>'
PAPER = 718  # px across an A4 page with margins of 1 cm


@pytest.fixture(scope='module')
def browser():
    names = ('chromium', 'chromium-browser', 'google-chrome')
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None and not os.environ.get('NAVRISK_NEEDS_BROWSER'):
        pytest.skip('Chromium is not installed.')
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ['--disable-background-networking', '--disable-component-update']
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(scope='module')
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp('pages')
    bags = [
        site_bag(folder / 'a/tour', eventful()),
        site_bag(folder / 'b' / NAME, crash().samples()),
    ]
    (bags[1] / 'contacts.csv').write_text(f'time\n2.0\n{crash().duration}\n')
    words = [*map(str, bags), *RADIUS, '-j', '1']
    assert main(['replay', *words, '-p', 'warn_threshold:=0.45', '--out', f'{folder}/replay']) == 0
    assert (
        main(['review', *words, '--map', str(site_map(folder)), '--out', f'{folder}/review']) == 0
    )
    return {x: (folder / x / 'report.html').as_uri() for x in ('replay', 'review')}


@pytest.fixture
def visit(browser, pages):
    page, faults = browser.new_page(), []
    page.on('pageerror', faults.append)
    page.on('console', lambda message: faults.append(message.text))
    page.on('dialog', faults.append)
    page.on('request', lambda x: x.url in pages.values() or faults.append(x.url))

    def open_page(name, width=1240):
        page.set_viewport_size({'width': width, 'height': 900})
        page.goto(pages[name])
        return page

    yield open_page
    page.close()
    assert faults == []


def middle(page, selector):
    box = page.locator(selector).first.bounding_box()
    return complex(box['x'] + box['width'] / 2, box['y'] + box['height'] / 2)


def choose(page, *texts):
    rows = page.locator('#entries tbody tr')
    for text in texts:
        rows = rows.filter(has_text=text)
    rows.first.click()


def test_the_top_concludes_and_tells_of_blind_time(visit):
    text = visit('replay').inner_text('#conclusion')
    assert 'warned 1 s ahead of 1 of 2 contacts' in text
    assert 'drove blind for 2.' in text
    assert len(re.findall(r'\d[\d.]*', text)) < 30


def test_the_settings_in_force_stand_beside_others(visit):
    page = visit('replay')
    assert 'warn_threshold is 0.45' in page.inner_text('#settings')
    assert 'WARN 0.5' not in page.inner_text('body')


@pytest.mark.parametrize('name', ['replay', 'review'])
def test_the_chart_the_map_and_the_scene_are_linked(visit, name):
    page = visit(name)
    choose(page, 'near miss', 'tour')
    page.click('#chart-marks .blind_spell')
    assert page.inner_text('#title').startswith('Blind spell at 6.')
    assert abs(middle(page, '#route .ring') - middle(page, '#route .chosen')) < 8
    page.click('#route .near_miss')
    assert page.inner_text('#title').startswith('Near miss')
    assert page.get_attribute('#scene .points', 'd')
    ring = middle(page, '#route .ring') - middle(page, '#route')
    page.click(
        '#risk', position={'x': 0.5 * page.locator('#risk').bounding_box()['width'], 'y': 50}
    )
    assert page.inner_text('#title').startswith('At 10.')
    assert (middle(page, '#route .ring') - middle(page, '#route')).imag < ring.imag - 50


def test_the_seconds_before_an_event_can_be_stepped_through(visit):
    page, seen = visit('replay'), []
    choose(page, 'contact', '5.8 s')
    assert 'The alarm was on from 1.' in page.inner_text('#why')
    page.locator('#slider').fill('0')
    for _ in range(int(page.get_attribute('#slider', 'max'))):
        seen.append((page.inner_text('.level'), float(page.inner_text('#clearance').split()[0])))
        page.press('#slider', 'ArrowRight')
    levels, clearances = zip(*seen, strict=True)
    assert list(dict.fromkeys(levels)) == ['OK', 'WARN', 'ERROR']
    assert clearances[0] > 1 > 0.2 > clearances[-1]
    assert page.inner_text('#speed') == page.inner_text('#commanded') == '0.50 m/s'


def test_a_miss_says_why_and_an_error_opens_as_one(visit):
    page = visit('replay')
    choose(page, 'contact', 'missed')
    assert 'no sensor showed anything' in page.inner_text('#why')
    choose(page, 'ERROR', 'false alarm')
    assert page.inner_text('.level') == 'ERROR'


def test_the_bags_can_be_sorted_and_their_names_stay_text(visit):
    page = visit('replay')
    for first in ('tour', NAME):
        page.click('#bags th:text("Driving")')
        assert page.inner_text('#bags tbody summary').endswith(first)


def test_events_lie_on_the_users_map_and_lead_to_their_scene(visit):
    page = visit('review')
    box = page.locator('#site image').bounding_box()  # of the hall: x 8 to 12, y 19 to 29
    place = (middle(page, '#site .mark.stop') - complex(box['x'], box['y'])) / box['height'] * 10.1
    assert place == pytest.approx(complex(2.05, 29.05 - 26.6), abs=0.2)
    page.click('#site .mark.stop')
    assert page.inner_text('#title').startswith('Stop')
    page.select_option('#rated', 'contact')
    assert 'unknown' in page.inner_text('#rates')


@pytest.mark.parametrize('name', ['replay', 'review'])
@pytest.mark.parametrize(('media', 'width'), [('screen', 390), ('print', PAPER)])
def test_nothing_is_cut_off_on_a_phone_or_on_paper(visit, name, media, width):
    page = visit(name, width)
    page.emulate_media(media=media)
    overflow = '(all) => all.filter((x) => x.scrollWidth > x.clientWidth + 1).length'
    assert page.eval_on_selector_all('html, section, .list', overflow) == 0
    assert page.locator('#chart').bounding_box()['height'] > 200
    assert page.locator('#bags th:text("False alarms")').is_visible()
    assert page.locator('#entries .why').first.is_visible() == (media == 'print')
